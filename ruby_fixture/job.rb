# frozen_string_literal: true

require "fileutils"
require "json"
require "rumale/linear_model/version"
require_relative "bayes_score"
require_relative "enem_math"
require_relative "exam_score"
require_relative "pass_fail"
require_relative "robot_strategy"

# One run of one pipeline, from its inputs to a folder of tables. The command and the worker both call it.
module Job
  PIPELINES = {
    "pass_fail" => PassFail,
    "exam_score" => ExamScore,
    "enem_math" => EnemMath,
    "robot_strategy" => RobotStrategy,
    "bayes_score" => BayesScore
  }.freeze
  EXTRAS = %w[rejected.csv versions.json comparison.csv forecast.png].freeze
  VERSIONS = {
    "ruby" => RUBY_VERSION,
    "numo-narray" => Numo::NArray::VERSION,
    "rumale" => Rumale::LinearModel::VERSION
  }.freeze

  # The request is wrong, whatever its files hold.
  class UsageError < StandardError; end

  module_function

  # Writes the pipeline's tables, or else rejected.csv, and returns the same.
  def run(suite, inputs, params, output)
    check_names("suite", [suite], PIPELINES.keys)
    pipeline = PIPELINES[suite]
    check_inputs(inputs, pipeline::INPUTS)
    settings = settle_params(params, pipeline::PARAMS)
    clear(output, pipeline::TABLES.map { |table| "#{table}.csv" } + EXTRAS, inputs)
    File.write(File.join(output, "versions.json"), JSON.generate(VERSIONS))
    tables = pipeline.run(inputs, **settings)
    tables.each { |name, table| Output.write_table(File.join(output, "#{name}.csv"), table) }
  rescue Refusal => e
    Output.write_table(File.join(output, "rejected.csv"), Output.from_rows(Fault.members, e.faults))
    e
  end

  def check_names(what, names, known)
    name = (names - known).map(&:inspect).first
    return unless name

    raise UsageError, "unknown #{what} #{name}; known: #{known.empty? ? 'none' : known.join(', ')}"
  end

  def check_inputs(inputs, names)
    check_names("input", inputs.keys, names)
    names.each do |name|
      raise UsageError, "give the input #{name}=PATH" unless inputs[name]
      raise UsageError, "#{name}: there is no file #{inputs[name].inspect}" unless File.exist?(inputs[name])
    end
  end

  def settle_params(params, defaults)
    check_names("parameter", params.keys, defaults.keys)
    defaults.to_h { |name, default| [name.to_sym, settle_param(name, params[name], default)] }
  end

  # A default that is a list gives the choices, the first of which applies. Any other is a number.
  def settle_param(name, given, default)
    return settle_number(name, given.nil? ? default : given, default.integer?) unless default.is_a?(Array)

    choice = given.nil? ? default.first : given
    check_names(name, [choice], default)
    choice
  end

  def settle_number(name, given, whole)
    value = Columns.to_number(given.to_s.scrub)
    return whole ? value.to_i : value if value&.between?(1e-9, 1e9) && (!whole || value == value.floor)

    kind = whole ? "a whole number from 1" : "a number from 1e-9"
    raise UsageError, "#{name} must be #{kind} to 1e9, not #{given.inspect}"
  end

  # Removes what an earlier run wrote, so that it cannot be taken for this run's.
  def clear(output, names, inputs)
    FileUtils.mkdir_p(output)
    earlier = (Dir.children(output) & names).map { |name| File.join(output, name) }
    earlier.product(inputs.values) do |path, source|
      next unless File.identical?(path, source)

      raise UsageError, "the input #{path.inspect} would be overwritten; choose another output folder"
    end
    File.delete(*earlier)
  end
end
