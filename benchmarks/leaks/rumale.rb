# frozen_string_literal: true

# The corpus's pipelines on Rumale. With the argument "leaky", each has its leak.

require "csv"
require "parity_worker"
require "rumale/linear_model/logistic_regression"
require "rumale/preprocessing"

LEAK = ARGV.shift == "leaky"
NUMBERS = %w[attendance hours commute].freeze

def matrix(rows, names = NUMBERS) = Numo::DFloat.cast(rows.map { |row| names.map { row[_1].to_f } })
def labels(rows) = Numo::Int32.cast(rows.map { _1["passed"].to_i })
def scaled(rows) = (matrix(rows) - Numo::DFloat[65, 10, 40]) / Numo::DFloat[20, 6, 25]

def classify(train, rows, reg_param: 1.0)
  model = Rumale::LinearModel::LogisticRegression.new(reg_param:).fit(yield(train), labels(train))
  model.predict_proba(yield(rows))[true, 1]
end

def through(scaler, train, holdout)
  scaler.fit(matrix(LEAK ? train + holdout : train))
  classify(train, holdout) { scaler.transform(matrix(_1)) }
end

def judges(train, holdout)
  cut = 2 * train.size / 3
  [train.take(cut), LEAK ? holdout : train.drop(cut)]
end

PIPELINES = {
  "rumale_standard_scaler" => ->(*split) { through(Rumale::Preprocessing::StandardScaler.new, *split) },
  "rumale_min_max_scaler" => ->(*split) { through(Rumale::Preprocessing::MinMaxScaler.new, *split) },
  "rumale_fit_transform" => lambda do |train, holdout|
    scaler = Rumale::Preprocessing::StandardScaler.new.fit(matrix(train))
    classify(train, holdout) { LEAK ? scaler.fit_transform(matrix(_1)) : scaler.transform(matrix(_1)) }
  end,
  "rumale_label_encoder" => lambda do |train, holdout|
    schools = (LEAK ? train + holdout : train).map { _1["school"] }
    levels = Rumale::Preprocessing::LabelEncoder.new.fit(schools)
    classify(train, holdout) do |rows|
      codes = rows.map { [levels.classes.index(_1["school"]) || -1] }
      scaled(rows).concatenate(Numo::DFloat.cast(codes), axis: 1)
    end
  end,
  "rumale_threshold" => lambda do |train, holdout|
    train, judge = judges(train, holdout)
    p_judge = classify(train, judge) { scaled(_1) }
    cut = [0.5, 0.8].max_by { |each| Numo::Int32.cast(p_judge >= each).eq(labels(judge)).count }
    Numo::DFloat.cast(classify(train, holdout) { scaled(_1) } >= cut)
  end,
  "rumale_reg_param" => lambda do |train, holdout|
    train, judge = judges(train, holdout)
    best = [0.1, 10.0].min_by do |reg_param|
      ((classify(train, judge, reg_param:) { scaled(_1) } - labels(judge))**2).mean
    end
    classify(train, holdout, reg_param: best) { scaled(_1) }
  end
}.freeze

ParityWorker.serve do |request|
  header, *records = CSV.read(request["inputs"]["rows"])
  holdout, train = records.map { header.zip(_1).to_h }.partition { _1["cohort"] == "holdout" }
  predictions = PIPELINES.fetch(request["suite"]).call(train, holdout).to_a
  lines = holdout.zip(predictions).map { |row, prediction| "#{row['id']},#{prediction}\n" }
  File.write("#{request['output']}/predictions.csv", "id,prediction\n#{lines.join}")
  File.write("#{request['output']}/state.csv", "name,value\n")
end
