# frozen_string_literal: true

# The shipped Ruby pipeline, with error bars of zero.

require_relative "../../ruby_fixture/bayes_score"

train, test, output = ARGV
BayesScore.run({ "train" => train, "test" => test }).slice(:posterior, :predictions).each do |name, table|
  key, *columns = table.keys
  errors = columns.to_h { |column| ["#{column}_error", table[key].map { 0.0 }] }
  Output.write_table(File.join(output, "#{name}.csv"), table.merge(errors))
end
