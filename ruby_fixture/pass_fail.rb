# frozen_string_literal: true

require_relative "shared/features"
require_relative "shared/loader"
require_relative "shared/metrics"
require_relative "shared/output"
require_relative "solvers/logistic"

# Who will pass? A logistic regression whose scaler and threshold never see the holdout.
module PassFail
  INPUTS = %w[students].freeze
  PARAMS = { "reg_param" => 0.1, "max_iter" => 1000 }.freeze
  TABLES = %w[scaler coefficients threshold probabilities confusion].freeze

  COHORTS = %w[train validation holdout].freeze
  FEATURES = %w[attendance practice_hours].freeze
  THRESHOLDS = [0.5, 0.8].freeze
  COLUMNS = {
    "id" => Columns::Identifier.new,
    "cohort" => Columns::Choice.new(COHORTS, fault: "unknown_cohort"),
    "attendance" => Columns::Number.new(0, 100),
    "practice_hours" => Columns::Number.new(0, 40),
    "passed" => Columns::Code.new(0, 1, fault: "bad_label")
  }.freeze

  Model = Struct.new(:scaler, :classifier)

  module_function

  def load(inputs)
    students = Loader.load_table(inputs, "students", COLUMNS)
    cohort = students["cohort"]
    rows = cohort.each_index.group_by { |row| cohort[row] }
    %w[train holdout].each do |name|
      raise Refusal.of("empty_cohort", "no row is in the cohort #{name}", ["cohort"]) unless rows[name]
    end
    COHORTS.map { |name| rows[name] && students.take(rows[name]) }
  end

  def fit(train, reg_param, max_iter)
    require_cohort(train, "train")
    passed = train["passed"]
    if passed.min == passed.max
      raise Refusal.of("single_class", "training needs both a pass and a fail", ["passed"])
    end

    x = Features.matrix(train, FEATURES)
    scaler = Features::Scaler.fit(x, FEATURES, ddof: 1)
    Model.new(scaler, Logistic.fit(scaler.transform(x), passed, reg_param, max_iter))
  end

  # Each student's probability of passing, and its error bar.
  def predict(model, students)
    model.classifier.predict(model.scaler.transform(Features.matrix(students, FEATURES)))
  end

  def decide(p_pass, threshold) = Numo::Int32.cast(p_pass >= threshold)

  # The threshold that gets most of the validation cohort right. A tie goes to the lower.
  def choose_threshold(model, validation)
    require_cohort(validation, "validation")
    p_pass, = predict(model, validation)
    correct = THRESHOLDS.map { |threshold| validation["passed"].eq(decide(p_pass, threshold)).count }
    locked = THRESHOLDS[correct.index(correct.max)]
    rules = THRESHOLDS.map { |threshold| "p>=#{threshold}" }
    [locked, { rule: rules, correct:, locked: THRESHOLDS.map { |each| each == locked } }]
  end

  def evaluate(passed, p_pass, locked)
    rules = THRESHOLDS.to_h { |threshold| ["p>=#{threshold}", threshold] }.merge("always_pass" => 0.0)
    rules["locked"] = locked if locked
    rows = rules.map { |rule, threshold| [rule, *Metrics.binary_counts(passed, decide(p_pass, threshold))] }
    Output.from_rows(%i[rule tp fp tn fn], rows)
  end

  def require_cohort(students, name)
    raise ArgumentError, "this step takes #{name} rows only" unless students["cohort"].all?(name)
  end

  def run(inputs, reg_param:, max_iter:)
    train, validation, holdout = load(inputs)
    model = fit(train, reg_param, max_iter)
    locked, choice = choose_threshold(model, validation) if validation
    p_pass, p_error = predict(model, holdout)
    {
      scaler: model.scaler.table,
      coefficients: model.classifier.table(FEATURES),
      threshold: choice || Output.from_rows(%i[rule correct locked], []),
      probabilities: { id: holdout["id"], p_pass:, p_error: },
      confusion: evaluate(holdout["passed"], p_pass, locked)
    }
  end
end
