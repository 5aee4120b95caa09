# frozen_string_literal: true

require_relative "sheet"

# The kinds of column, and what each makes of the text in a cell.
module Columns
  NUMBER = /\A[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?\z/
  BARE_POINT = /\.(?=[eE])/
  LONGEST_NUMBER = 40

  Invalid = Struct.new(:code, :reason)

  def self.to_number(text)
    return unless text.size <= LONGEST_NUMBER && NUMBER.match?(text)

    # Before Ruby 3.4, "1.e2".to_f is 1.0.
    (BARE_POINT.match?(text) ? text.delete(".") : text).to_f
  end

  # `nullable`: a cell may be empty. `optional`: the whole column may be left out.
  class Column
    attr_accessor :nullable, :optional

    def initialize(nullable: false, optional: false)
      @nullable = nullable
      @optional = optional
    end

    # The value of a cell that is trimmed and not empty.
    def parse(text) = text
  end

  # Text, kept as written, that no two rows share.
  class Identifier < Column; end

  # A decimal number within a range.
  class Number < Column
    def initialize(low, high, **options)
      super(**options)
      @low = low
      @high = high
    end

    def parse(text)
      value = Columns.to_number(text)
      return Invalid.new("not_a_number", "is not a plain decimal number such as 7.5") unless value
      return value if value >= @low && value <= @high

      Invalid.new("out_of_range", "is not between #{@low} and #{@high}")
    end
  end

  # A whole number that stands for something, such as a label.
  class Code < Number
    def initialize(low, high, fault: "unknown_category", **options)
      super(low, high, **options)
      @fault = fault
    end

    def parse(text)
      value = super
      return value if value.is_a?(Float) && value == value.floor

      Invalid.new(@fault, "is not a whole number from #{@low} to #{@high}")
    end
  end

  # One of a fixed list of words.
  class Choice < Column
    attr_reader :levels

    def initialize(levels, fault: "unknown_category", **options)
      super(**options)
      @levels = levels
      @fault = fault
    end

    def parse(text)
      folded = Sheet.fold_case(text)
      levels.find { |level| Sheet.fold_case(level) == folded } ||
        Invalid.new(@fault, "is not one of #{levels.join(', ')}")
    end
  end

  # A word whose levels are learnt from the training rows.
  class Category < Column
    def parse(text) = Sheet.fold_case(text)
  end
end
