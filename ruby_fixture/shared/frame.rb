# frozen_string_literal: true

require "numo/narray"

# Stands in for a pandas data frame. Numbers are Numo arrays with NaN for a gap; text is an Array with nil.
class Frame
  def initialize(columns)
    @columns = columns
  end

  def [](name) = @columns.fetch(name)
  def names = @columns.keys
  def size = @columns.values.first.size
  def assign(columns) = Frame.new(@columns.merge(columns))

  def take(rows)
    Frame.new(@columns.transform_values { |all| all.is_a?(Array) ? rows.map { all[_1] } : all[rows].dup })
  end
end
