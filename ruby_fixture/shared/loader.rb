# frozen_string_literal: true

require_relative "columns"
require_relative "frame"

# Files to frames, or else to a refusal that lists every fault.
module Loader
  BATCH = 20_000 # rows held as text at one time
  MOST_COLUMNS = 200
  MOST_LEVELS = 100
  DECIMAL_CELLS = [",", "\\."].map { |mark| /[;\n][ "]*+[+-]?[0-9]++#{mark}[0-9]++[ "]*+[;\n]/ }.freeze
  THOUSANDS = /\A[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}\z/

  module_function

  def load_table(inputs, name, columns)
    file = InputFile.new(name, inputs.fetch(name), columns)
    refuse_faults(file)
    file.frame
  end

  # Reads `train` and `test`. The test file needs every feature of the training file, and no new level.
  def load_split(inputs, columns, label, others: nil, test_label: false)
    train = InputFile.new("train", inputs.fetch("train"), columns, others)
    features = train.columns.reject { |name, kind| name == label || kind.optional }
    features[label] = columns[label].dup.tap { |kind| kind.optional = kind.nullable = true } if test_label
    test = InputFile.new("test", inputs.fetch("test"), features)
    refuse_faults(train, test)
    columns.each { |name, kind| check_levels(train, test, name) if kind.is_a?(Columns::Category) }
    refuse_faults(train, test)
    [train.frame, test.frame]
  end

  def check_levels(train, test, name)
    levels = train.values[name].tally
    if levels.size > MOST_LEVELS
      train.fault("too_many", nil, name, "has #{levels.size} levels, and the limit is #{MOST_LEVELS}")
    end
    test.values.fetch(name, []).zip(test.lines) do |level, line|
      next if levels.key?(level)

      test.fault("unknown_category", line, name, "#{level[0, 50].inspect} is in no training row")
    end
  end

  def refuse_faults(*files)
    faults = files.reject { |file| file.faults.empty? }.flat_map do |file|
      in_order = file.faults.sort_by.with_index { |fault, index| [fault.line || 0, index] }
      Refusal.new(in_order).within(file.name).faults
    end
    raise Refusal, faults if faults.any?
  end

  # One file's values and faults. Columns that are not declared are of the kind `others`, or ignored.
  class InputFile
    attr_reader :name, :columns, :faults, :lines, :values

    def initialize(name, path, columns, others = nil)
      @name = name
      @columns = columns.dup
      @faults = []
      @lines = []
      @values = {}
      text = Sheet.decode(File.binread(path))
      header = Sheet.find_header(text, columns.reject { |_, kind| kind.optional }.keys)
      read_body(header, locate(header, others), text)
    rescue Refusal => e
      faults.concat(e.faults)
    end

    def fault(*details) = faults << Fault.new(*details)

    def frame
      Frame.new(values.to_h do |name, all|
        [name, columns[name].is_a?(Columns::Number) ? Numo::DFloat.cast(all.map { _1 || Float::NAN }) : all]
      end)
    end

    private

    def locate(header, others)
      add_others(header, others) if others
      repeated = columns.keys.select { |name| header.names.count(Sheet.fold_case(name)) > 1 }
      message = "the header names this column more than once"
      faults = repeated.map { |name| Fault.new("duplicate_column", header.line, name, message) }
      raise Refusal, faults if faults.any?

      columns.keys.to_h { |name| [name, header.names.index(Sheet.fold_case(name))] }.compact
    end

    def add_others(header, kind)
      rest = (header.names.uniq - ["", *columns.keys.map { Sheet.fold_case(_1) }]).sort
      if rest.size > MOST_COLUMNS
        raise Refusal, [Fault.new("too_many", header.line, nil, "over #{MOST_COLUMNS} further columns")]
      end

      rest.each { |name| columns[name] = kind }
    end

    def read_body(header, positions, text)
      @commas = header.separator == ";"
      @both_marks = @commas && DECIMAL_CELLS.all? { |pattern| pattern.match?(text) }
      @values = positions.transform_values { [] }
      enum_for(:whole_rows, header, positions.values).each_slice(BATCH) do |batch|
        positions.keys.zip(batch.transpose) { |name, texts| read_column(name, lines.last(batch.size), texts) }
      end
      fault("empty_cohort", nil, nil, "there are no rows under the header") if lines.empty? && faults.empty?
      positions.each_key { |name| check_unique(name) if columns[name].is_a?(Columns::Identifier) }
    end

    def whole_rows(header, positions)
      width = header.names.size
      header.body.each do |line, cells|
        next if line == header.line || cells.all? { |cell| cell.strip.empty? }

        if cells.size == width
          lines << line
          yield cells.values_at(*positions)
        else
          fault("ragged_row", line, nil, "the header has #{width} cells, and this row #{cells.size}")
        end
      end
    end

    def read_column(name, lines, texts)
      kind = columns[name]
      known = {}
      parsed = texts.map { |text| known[text.freeze] ||= parse_cell(kind, text.strip) }
      values[name].concat(parsed)
      return if parsed.none?(Columns::Invalid)

      parsed.zip(lines, texts) do |value, line, text|
        next unless value.is_a?(Columns::Invalid)

        fault(value.code, line, name, "#{text[0, 50].inspect} #{value.reason}")
      end
    end

    def check_unique(name)
      first = {}
      values[name].zip(lines) do |value, line|
        next if !value.is_a?(String) || (first[value.freeze] ||= line) == line

        fault("duplicate_id", line, name, "#{value[0, 50].inspect} is also on line #{first[value]}")
      end
    end

    def parse_cell(kind, text)
      if text.empty?
        Columns::Invalid.new("missing_value", "is empty, and a value is needed") unless kind.nullable
      elsif !(@commas && kind.is_a?(Columns::Number))
        kind.parse(text)
      elsif @both_marks && THOUSANDS.match?(text)
        Columns::Invalid.new("not_a_number", "may be thousands; use one decimal mark, and no digit grouping")
      else
        kind.parse(text.tr(",", "."))
      end
    end
  end
end
