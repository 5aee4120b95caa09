# frozen_string_literal: true

# The loader that comes naturally in Ruby: CSV, Float() and Integer().

require "csv"
require "parity_worker"

def load_students(path)
  CSV.foreach(path, headers: true).map do |row|
    values = [Float(row["attendance"]), Float(row["practice_hours"]), Integer(row["passed"])]
    raise ArgumentError, "out of range" unless values.all? { |value| value.between?(0, 100) }

    values
  end
end

ParityWorker.serve do |request|
  lines = load_students(request["inputs"]["students"]).map(&:to_csv)
  File.write(File.join(request["output"], "students.csv"), "attendance,practice_hours,passed\n#{lines.join}")
rescue ArgumentError, TypeError, CSV::MalformedCSVError => e
  File.write(File.join(request["output"], "rejected.csv"),
             "code,line,column,message\n#{['unreadable', nil, nil, e.message.scrub].to_csv}")
end
