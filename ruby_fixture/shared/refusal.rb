# frozen_string_literal: true

Fault = Struct.new(:code, :line, :column, :message)

# How a pipeline turns its input down.
class Refusal < StandardError
  attr_reader :faults

  def initialize(faults)
    super(faults.first.message)
    @faults = faults
  end

  # For a fault that belongs to no one line.
  def self.of(code, message, columns = [nil])
    new(columns.map { |column| Fault.new(code, nil, column, message) })
  end

  def within(place)
    Refusal.new(faults.map { |fault| Fault.new(*fault.to_a.first(3), "#{place}: #{fault.message}") })
  end
end
