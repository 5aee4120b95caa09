# frozen_string_literal: true

require_relative "shared/features"
require_relative "shared/loader"
require_relative "shared/metrics"
require_relative "shared/output"
require_relative "solvers/posterior"

# A forecast of the writing score with a 94% interval, from an exact Bayesian linear regression.
module BayesScore
  INPUTS = %w[train test].freeze
  PARAMS = {}.freeze
  TABLES = %w[scaler posterior curve predictions scores].freeze

  LABEL = "writing score"
  SCORES = ["math score", "reading score"].freeze
  CATEGORIES = [
    "gender", "race/ethnicity", "parental level of education", "lunch", "test preparation course"
  ].freeze
  COLUMNS = {
    **CATEGORIES.to_h { |name| [name, Columns::Category.new] },
    **[*SCORES, LABEL].to_h { |name| [name, Columns::Number.new(0, 100)] }
  }.freeze
  CURVE_POINTS = 50

  Model = Struct.new(:scaler, :levels, :posterior)

  module_function

  def load(inputs) = Loader.load_split(inputs, COLUMNS, LABEL, test_label: true)

  def encode(students, scaler, levels)
    scaled = scaler.transform_near(Features.matrix(students, SCORES))
    Features.stack([scaled[true, 0], scaled[true, 1], *Features.one_hot(students, levels)])
  end

  def prior(features)
    Posterior::Prior.new(Numo::DFloat[50, *[0] * features], Numo::DFloat[20, *[10] * features], 10)
  end

  def fit(train)
    scaler = Features::Scaler.fit(Features.matrix(train, SCORES), SCORES, ddof: 0)
    levels = Features.learn_levels(train, CATEGORIES)
    x = encode(train, scaler, levels)
    Model.new(scaler, levels, Posterior.fit(x, train[LABEL], prior(x.shape[1])))
  end

  def predict(model, students) = model.posterior.predict(encode(students, model.scaler, model.levels))

  def interval_table(forecast) = %i[mean lower upper].each_with_index.to_h { [_1, forecast[true, _2]] }

  # The forecast across the training range of maths scores, with every other feature at its median.
  def curve(model, train)
    maths = Numo::DFloat.linspace(*train["math score"].minmax, CURVE_POINTS)
    x = encode(train, model.scaler, model.levels).median(axis: 0).tile(CURVE_POINTS, 1)
    x[true, 0] = (maths - model.scaler.mean[0]) / model.scaler.std[0]
    { point: 1..CURVE_POINTS, math_score: maths, **interval_table(model.posterior.predict(x)) }
  end

  # Over the test rows whose writing score is known. Without any, the table is empty.
  def evaluate(test, forecast)
    rows = []
    if test.names.include?(LABEL) && (known = ~test[LABEL].isnan).any?
      actual = test[LABEL][known]
      mean, lower, upper = interval_table(forecast[known.where, true]).values
      inside = ((lower <= actual) & (actual <= upper)).count
      rows << [actual.size, inside, Metrics.mean_absolute_error(actual, mean), (upper - lower).mean]
    end
    Output.from_rows(%i[students inside mae mean_width], rows)
  end

  def run(inputs)
    train, test = load(inputs)
    model = fit(train)
    forecast = predict(model, test)
    mean, sd = model.posterior.summary
    parameters = [Features::INTERCEPT, *SCORES, *Features.one_hot_names(model.levels), "sigma"]
    {
      scaler: model.scaler.table,
      posterior: { parameter: parameters, mean:, sd: },
      curve: curve(model, train),
      predictions: { id: 1..test.size, **interval_table(forecast) },
      scores: evaluate(test, forecast)
    }
  end
end
