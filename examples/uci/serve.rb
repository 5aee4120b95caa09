# frozen_string_literal: true

# The twin of train.py, with the same arguments.

require "csv"
require "rumale/linear_model/logistic_regression"
require "rumale/preprocessing/standard_scaler"

path, output, names = ARGV
features = names.split(",")
train, holdout = CSV.read(path, headers: true, col_sep: ";").partition { _1["cohort"] == "train" }
matrix = ->(rows) { Numo::DFloat.cast(rows.map { |row| features.map { Float(row[_1]) } }) }

scaler = Rumale::Preprocessing::StandardScaler.new.fit(matrix[train])
model = Rumale::LinearModel::LogisticRegression.new(reg_param: 1.0, tol: 1e-14)
model.fit(scaler.transform(matrix[train]), Numo::Int32.cast(train.map { Integer(_1["passed"], 10) }))
p_pass = model.predict_proba(scaler.transform(matrix[holdout]))[true, model.classes.to_a.index(1)]

{
  scaler: [%w[feature mean std], *features.zip(scaler.mean_vec.to_a, scaler.std_vec.to_a)],
  probabilities: [%w[id p_pass], *holdout.map { _1["id"] }.zip(p_pass.to_a)]
}.each { |name, rows| File.write("#{output}/#{name}.csv", rows.map(&:to_csv).join) }
