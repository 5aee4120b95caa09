# frozen_string_literal: true

# One script for both versions of Rumale. It trusts the library to raise on a blank cell, as 0.28.1 does.
require "csv"
require "json"
require "rumale/linear_model/logistic_regression"
require "rumale/preprocessing/standard_scaler"

input, OUTPUT, reg_param = ARGV

def write(table, header, rows)
  CSV.open(File.join(OUTPUT, "#{table}.csv"), "w") { |csv| [header, *rows].each { |row| csv << row } }
end

def features(students)
  Numo::DFloat.cast(students.map { |student| student.values_at("attendance", "practice_hours") })
rescue TypeError => e
  write("rejected", %w[code line column message], [["missing_value", nil, nil, e.message]])
  exit
end

versions = { rumale: Gem.loaded_specs.fetch("rumale-core").version.to_s }
File.write(File.join(OUTPUT, "versions.json"), JSON.generate(versions))

students = CSV.read(input, headers: true, converters: :numeric)
train, holdout = students.partition { |student| student["cohort"] == "train" }
scaler = Rumale::Preprocessing::StandardScaler.new.fit(features(train))
model = Rumale::LinearModel::LogisticRegression.new(reg_param: Float(reg_param))
model.fit(scaler.transform(features(train)), Numo::Int32.cast(train.map { |student| student["passed"] }))

x = scaler.transform(features(holdout))
ids = holdout.map { |student| student["id"] }
p_pass = model.predict_proba(x)[true, 1]
write("predictions", %w[id p_pass passes], ids.zip(p_pass.to_a, model.predict(x).to_a))
