# frozen_string_literal: true

require_relative "shared/features"
require_relative "shared/folds"
require_relative "shared/loader"
require_relative "shared/metrics"
require_relative "shared/output"
require_relative "solvers/discriminant"

# Four facts about a fleet of robots, and then each robot's strategy, by linear discriminant analysis.
module RobotStrategy
  INPUTS = %w[train test].freeze
  PARAMS = {}.freeze
  TABLES = %w[scaler profiles coefficients predictions submission out_of_fold confusion scores].freeze

  ID = "robot_id"
  LABEL = "strategy_label"
  CATEGORIES = %w[arena_type weather].freeze
  MEASURE = Columns::Number.new(-1e15, 1e15)
  REPEATS = 3
  COLUMNS = {
    ID => Columns::Identifier.new,
    **[*CATEGORIES, LABEL].to_h { |name| [name, Columns::Category.new] },
    "avg_speed_mps" => MEASURE,
    "items_collected" => MEASURE,
    **Folds::FOLD_COLUMN
  }.freeze

  Model = Struct.new(:levels, :strategies, :scaler, :discriminant)

  module_function

  def load(inputs) = Loader.load_split(inputs, COLUMNS, LABEL, others: MEASURE)

  def measures(robots) = (robots.names - [ID, LABEL, *CATEGORIES, *Folds::FOLD_COLUMN.keys]).sort

  def encode(robots, levels)
    Features.stack(measures(robots).map { |name| robots[name] } + Features.one_hot(robots, levels))
  end

  # The strategies in order, and each row's place among them.
  def number_classes(train)
    strategies = train[LABEL].uniq.sort
    [strategies, places(train[LABEL], strategies)]
  end

  def places(labels, strategies) = Numo::Int32.cast(labels.map(&strategies.each_with_index.to_h))

  def fit(train)
    strategies, classes = number_classes(train)
    raise Refusal.of("single_class", "training needs at least two strategies", [LABEL]) if strategies.one?
    if strategies.size == train.size
      raise Refusal.of("empty_cohort", "training needs more rows than strategies", [LABEL])
    end

    levels = Features.learn_levels(train, CATEGORIES)
    x = encode(train, levels)
    names = [*measures(train), *Features.one_hot_names(levels)]
    scaler = Features::Scaler.fit(x, names, ddof: 0)
    Model.new(levels, strategies, scaler, Discriminant.fit(scaler.transform(x), classes, names))
  end

  # For each robot: its likeliest strategy, and the probability of that.
  def predict(model, robots)
    classes, probability = model.discriminant.predict(model.scaler.transform(encode(robots, model.levels)))
    classes.map { |number| model.strategies[number] }.zip(probability)
  end

  def prediction_table(robots, predicted)
    { ID => robots[ID], strategy: predicted.map(&:first), probability: predicted.map(&:last) }
  end

  def submission(train, test, strategies)
    arenas = train["arena_type"].tally
    facts = [
      arenas.size,
      Output.number_text(train["avg_speed_mps"].max),
      arenas.min_by { |arena, count| [-count, arena] }.first,
      Output.number_text(train["items_collected"].max)
    ]
    subtasks = [1, 2, 3, 4] + ([5] * test.size)
    { ID => (["GLOBAL"] * 4) + test[ID], subtaskID: subtasks, answer: facts + strategies }
  end

  def grid_table(names, down, across, values)
    Output.from_rows(names, down.product(across).zip(values.to_a.flatten).map(&:flatten))
  end

  # The score is the mean over every repeat. The other two tables show the first.
  def evaluate(train)
    strategies, actual = number_classes(train)
    deals = Folds.stratified_folds(train, actual, REPEATS)
    repeats = deals.map do |folds|
      Folds.out_of_fold(train, folds) { |others, held| predict(fit(others), held) }
    end
    classes = repeats.map { |predicted| places(predicted.map(&:first), strategies) }
    scores = deals.zip(classes).map { Folds.mean_over_folds(_1, Metrics.method(:macro_f1), actual, _2) }
    counts = Metrics.confusion_matrix(actual, classes.first, strategies.size)
    {
      out_of_fold: { **prediction_table(train, repeats.first), fold: deals.first },
      confusion: grid_table(%i[actual predicted robots], strategies, strategies, counts),
      scores: { metric: ["macro_f1"], value: [scores.sum / scores.size] }
    }
  end

  def run(inputs)
    train, test = load(inputs)
    model = fit(train)
    predicted = predict(model, test)
    names = model.scaler.names
    fitted = model.discriminant
    {
      scaler: model.scaler.table,
      profiles: grid_table(%i[strategy feature deviations], model.strategies, names, fitted.means),
      coefficients: grid_table(%i[strategy feature weight], model.strategies, [Features::INTERCEPT, *names],
                               fitted.weights),
      predictions: prediction_table(test, predicted),
      submission: submission(train, test, predicted.map(&:first)),
      **evaluate(train)
    }
  end
end
