# frozen_string_literal: true

# The shipped Ruby pipeline, cut down to the tables that the port writes.

require_relative "../../ruby_fixture/pass_fail"

students, output = ARGV
tables = PassFail.run({ "students" => students }, reg_param: 0.1, max_iter: 1000)
tables[:probabilities].delete(:p_error)
tables.slice(:scaler, :probabilities, :confusion).each do |name, table|
  Output.write_table(File.join(output, "#{name}.csv"), table)
end
