# frozen_string_literal: true

require_relative "shared/features"
require_relative "shared/folds"
require_relative "shared/loader"
require_relative "shared/metrics"
require_relative "shared/output"
require_relative "solvers/lasso"
require_relative "solvers/logistic"

# The ENEM maths score in two stages: who has none, and then the score of the rest.
# A missing score means absent or eliminated. It is never imputed, and never zero.
module EnemMath
  INPUTS = %w[train test].freeze
  PARAMS = { "absence" => %w[rule classifier], "alpha" => 0.5 }.freeze
  TABLES = %w[absence scaler coefficients predictions out_of_fold scores].freeze

  ID = "NU_INSCRICAO"
  LABEL = "NU_NOTA_MT"
  TESTS = %w[NU_NOTA_CN NU_NOTA_CH NU_NOTA_LC].freeze
  COMPETENCES = (1..5).map { |number| "NU_NOTA_COMP#{number}" }.freeze
  BOTH_DAYS = [*TESTS, *COMPETENCES, "NU_NOTA_REDACAO"].freeze
  SECOND_DAY = BOTH_DAYS.drop(2).freeze
  INCOMES = ("A".."M").to_a.freeze
  BACKGROUND = { "Q027" => INCOMES, "TP_ENSINO" => 1..3, "TP_DEPENDENCIA_ADM_ESC" => 1..4 }.freeze
  PRESENCE = %w[CN CH LC].to_h { |test| ["TP_PRESENCA_#{test}", [0, 2]] }.freeze # absent, eliminated
  SIGNS = [*TESTS.map { |test| "#{test} missing" }, *Features.one_hot_names(PRESENCE)].freeze
  COLUMNS = {
    ID => Columns::Identifier.new,
    **[*BOTH_DAYS, LABEL].to_h do |name|
      [name, Columns::Number.new(0, COMPETENCES.include?(name) ? 200 : 1000, nullable: true)]
    end,
    "Q027" => Columns::Choice.new(INCOMES, nullable: true),
    "TP_ENSINO" => Columns::Code.new(1, 3, nullable: true),
    "TP_DEPENDENCIA_ADM_ESC" => Columns::Code.new(1, 4, nullable: true),
    **PRESENCE.transform_values { Columns::Code.new(0, 2) },
    **Folds::FOLD_COLUMN
  }.freeze

  Scorer = Struct.new(:tests, :varying, :scaler, :lasso) # `varying`: the encoded columns that the lasso uses
  Model = Struct.new(:classifier, :scorers) # without a classifier, the rule decides

  module_function

  def load(inputs) = Loader.load_split(inputs, COLUMNS, LABEL)

  def signs_of_absence(people)
    Features.stack(TESTS.map { |test| people[test].isnan } + Features.one_hot(people, PRESENCE))
  end

  def encode(people, tests) = Features.stack(tests.map { people[_1] } + Features.one_hot(people, BACKGROUND))

  def scores?(people, tests) = ~tests.map { |test| people[test].isnan }.reduce(:|)

  def fit_classifier(train)
    absent = train[LABEL].isnan
    message = "the classifier needs someone without a maths score"
    raise Refusal.of("single_class", message, [LABEL]) if absent.none?

    Logistic.fit(signs_of_absence(train), Numo::DFloat.cast(absent), 1.0)
  end

  def fit_scorer(sat, tests, alpha)
    x = encode(sat, tests)
    varying = Features.constant_columns(x).each_with_index.reject(&:first).map(&:last)
    raise Refusal.of("constant_feature", "no feature varies among those who sat every test") if varying.empty?

    x = x[true, varying].dup
    names = [*tests, *Features.one_hot_names(BACKGROUND)].values_at(*varying)
    scaler = Features::Scaler.fit(x, names, ddof: 0)
    Scorer.new(tests, varying, scaler, Lasso.fit(scaler.transform(x), sat[LABEL], names, alpha))
  end

  def fit(train, absence, alpha)
    complete = scores?(train, [*BOTH_DAYS, LABEL])
    raise Refusal.of("empty_cohort", "no training row has every score") if complete.none?

    sat = train.take(complete.where.to_a)
    scorers = { "both_days" => fit_scorer(sat, BOTH_DAYS, alpha) }
    return Model.new(nil, scorers) if absence == "rule"

    # The classifier can call someone present who missed the first day, and that is not to be imputed.
    Model.new(fit_classifier(train), scorers.merge("second_day" => fit_scorer(sat, SECOND_DAY, alpha)))
  end

  # For each person: the probability of having no maths score, its error bar, and the score or NaN.
  def predict(model, people)
    p_absent, p_error = model.classifier&.predict(signs_of_absence(people)) ||
                        [Numo::DFloat.cast(~scores?(people, TESTS)), 0]
    score = p_absent.new_fill(Float::NAN)
    model.scorers.each_value do |scorer|
      x = scorer.scaler.transform_near(encode(people, scorer.tests)[true, scorer.varying])
      chosen = ~absent?(p_absent) & score.isnan & scores?(people, scorer.tests)
      score[chosen] = scorer.lasso.predict(x)[chosen] if chosen.any?
    end
    Features.stack([p_absent, p_error, score])
  end

  def absent?(p_absent) = p_absent >= 0.5

  def prediction_table(people, predicted)
    p_absent, p_error, score = predicted.transpose.to_a
    { ID => people[ID], p_absent:, p_error:, LABEL => score }
  end

  def evaluate(train, absence, alpha)
    folds = Folds.shuffled_folds(train)
    rows = Folds.out_of_fold(train, folds) { |others, held| predict(fit(others, absence, alpha), held) }
    predicted = Numo::DFloat.cast(rows)
    accuracy = absent?(predicted[true, 0]).eq(train[LABEL].isnan).count.fdiv(train.size)
    error = Metrics.mean_absolute_error(train[LABEL], predicted[true, 2])
    {
      out_of_fold: { **prediction_table(train, predicted), fold: folds },
      scores: { metric: %w[absence_accuracy mae], value: [accuracy, error] }
    }
  end

  def fitted_tables(model)
    scales = []
    weights = []
    model.scorers.each do |name, scorer|
      scaler = scorer.scaler
      scales += scaler.names.zip(scaler.mean.to_a, scaler.std.to_a).map { |row| [name, *row] }
      weights << [name, Features::INTERCEPT, scorer.lasso.intercept]
      weights += scaler.names.zip(scorer.lasso.weights.to_a).map { |row| [name, *row] }
    end
    {
      absence: model.classifier&.table(SIGNS) || Output.from_rows(%i[feature weight weight_error], []),
      scaler: Output.from_rows(%i[model feature mean std], scales),
      coefficients: Output.from_rows(%i[model feature weight], weights)
    }
  end

  def run(inputs, absence:, alpha:)
    train, test = load(inputs)
    model = fit(train, absence, alpha)
    {
      **fitted_tables(model),
      predictions: prediction_table(test, predict(model, test)),
      **evaluate(train, absence, alpha)
    }
  end
end
