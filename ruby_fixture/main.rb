# frozen_string_literal: true

# Runs one pipeline on your own files, and writes its tables as CSV.

require "optparse"
require_relative "job"

FAULTS_SHOWN = 20
USAGE = "usage: bundle exec ruby ruby_fixture/main.rb SUITE NAME=PATH... -o DIR [-p NAME=VALUE]..."

def pair(argument)
  name, _, value = argument.partition("=")
  raise Job::UsageError, "#{argument.inspect} is not NAME=VALUE" if value.empty?

  [name, value]
end

def describe(refusal, output)
  lines = refusal.faults.first(FAULTS_SHOWN).map do |fault|
    place = [fault.code, fault.line && "line #{fault.line}", fault.column && "column #{fault.column.inspect}"]
    "  #{place.compact.join(', ')}: #{fault.message}"
  end
  ["Refused. Every fault is in #{File.join(output, 'rejected.csv')} (#{refusal.faults.size} in all).", *lines]
end

def main
  output = nil
  params = []
  parser = OptionParser.new("#{USAGE}\nsuites: #{Job::PIPELINES.keys.join(', ')}")
  parser.on("-o", "--output DIR", "where tables go") { |folder| output = folder }
  parser.on("-p", "--param NAME=VALUE") { |argument| params << pair(argument) }
  suite, *inputs = parser.parse(ARGV)
  raise Job::UsageError, "give a suite, its inputs and -o DIR" unless suite && output

  outcome = Job.run(suite, inputs.to_h { |argument| pair(argument) }, params.to_h, output)
  return warn(describe(outcome, output)) if outcome.is_a?(Refusal)

  puts "Wrote to #{output}: #{outcome.keys.map { |name| "#{name}.csv" }.join(', ')}"
rescue Job::UsageError, OptionParser::ParseError, SystemCallError => e
  warn USAGE, "error: #{e.message}"
  exit 2
end

main
