# frozen_string_literal: true

require "rumale/preprocessing/standard_scaler"
require_relative "refusal"

# Encoding and scaling. Whatever is learnt here is learnt from the rows that are passed in, and then fixed.
module Features
  INTERCEPT = "(Intercept)"
  REACH = 1000

  module_function

  def matrix(rows, names) = stack(names.map { |name| rows[name] })

  def stack(columns)
    x = Numo::DFloat.zeros(columns.first.size, columns.size)
    columns.each_with_index { |column, index| x[true, index] = column }
    x
  end

  def with_intercept(x)
    design = Numo::DFloat.ones(x.shape[0], x.shape[1] + 1)
    design[true, 1..] = x
    design
  end

  # Judged by the range, which is exact. The deviation of twelve times 0.1 is not zero.
  def constant_columns(x)
    ranges = x.min(0).to_a.zip(x.max(0).to_a)
    ranges.map { |low, high| high - low <= (1e-6 * [low.abs, high.abs].max) + 1e-100 }
  end

  # Each column's sorted levels, less the first, which the intercept stands for.
  def learn_levels(rows, names) = names.to_h { |name| [name, rows[name].uniq.sort.drop(1)] }

  def one_hot_names(levels) = levels.flat_map { |name, all| all.map { |level| "#{name}=#{level}" } }

  # A list of columns. A gap, or a level that is not listed, is all zeros.
  def one_hot(rows, levels)
    levels.flat_map do |name, all|
      values = rows[name].to_a
      all.map { |level| Numo::DFloat.cast(values.map { |value| value == level ? 1 : 0 }) }
    end
  end

  Scaler = Struct.new(:names, :mean, :std) do
    def self.fit(x, names, ddof:)
      constant = names.zip(Features.constant_columns(x)).select(&:last).map(&:first)
      raise Refusal.of("constant_feature", "is the same in every training row", constant) if constant.any?

      fitted = Rumale::Preprocessing::StandardScaler.new.fit(x) # always divides by n - 1
      rows = x.shape[0]
      new(names, fitted.mean_vec, fitted.std_vec * Math.sqrt((rows - 1).fdiv(rows - ddof))).freeze
    end

    def transform(x) = (x - mean) / std

    # For a regression, in which a row far enough away multiplies rounding error into its answer.
    def transform_near(x)
      z = transform(x)
      far = names.zip(z.abs.max(0).to_a).select { |_, most| most > REACH }.map(&:first)
      return z if far.empty?

      raise Refusal.of("out_of_range", "has a value over #{REACH} deviations from the training mean", far)
    end

    def table = { feature: names, mean:, std: }
  end
end
