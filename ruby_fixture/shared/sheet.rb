# frozen_string_literal: true

require "strscan"
require_relative "refusal"

# Bytes to rows of text, by the grammar in docs/pipelines/input.md.
# The CSV libraries of the two languages disagree on stray quotes, line ends and line numbers.
module Sheet
  HEADER_LINES = 100
  UNQUOTED_LINE = /[^"\n]*+\n/
  CELL = { "," => "[ \t]", ";" => "[ \t]", "\t" => " " }.to_h do |separator, pad|
    [separator, /(?:#{pad}*+"((?:[^"]++|"")*+)"#{pad}*+|([^#{separator}\n]*+))([#{separator}\n])/]
  end.freeze

  Header = Struct.new(:line, :names, :separator, :body)

  module_function

  # A to Z only: beyond them, the rules change with the Unicode version.
  def fold_case(text) = text.downcase(:ascii)

  # Text in which every line, the last too, ends in a line feed.
  def decode(data)
    text = (data.delete_prefix("\uFEFF".b).gsub(/\r\n?/, "\n") << "\n").force_encoding("UTF-8")
    return text if text?(text)

    lines = text.each_line.with_index(1).reject { |line, _| text?(line) }
    message = "not UTF-8 text; save it as CSV UTF-8"
    raise(Refusal, lines.map { |_, number| Fault.new("not_utf8", number, nil, message) })
  end

  def text?(string) = string.valid_encoding? && !string.include?("\0")

  # Yields each record's first line number, and its cells.
  def records(text, separator, position = 0, line = 1)
    scanner = StringScanner.new(text)
    scanner.pos = position
    until scanner.eos?
      unquoted = scanner.scan(UNQUOTED_LINE)
      cells = unquoted ? unquoted.chop!.split(separator, -1) : quoted_cells(scanner, separator)
      yield line, cells
      line += unquoted ? 1 : 1 + cells.sum { |cell| cell.count("\n") }
    end
  end

  def quoted_cells(scanner, separator)
    cells = []
    while scanner.skip(CELL[separator])
      cells << (scanner[2] || scanner[1].gsub('""', '"'))
      return cells if scanner[3] == "\n"
    end
  end

  # The first line that names every required column. Failing that, the first that names most is blamed.
  def find_header(text, required)
    closest = [nil, required]
    each_candidate(text) do |header|
      missing = required.reject { |name| header.names.include?(fold_case(name)) }
      return header if missing.empty?

      closest = [header.line, missing] if missing.size < closest.last.size
    end
    message = "the header must name this column, and be divided by commas, semicolons or tabs"
    raise(Refusal, closest.last.map { |name| Fault.new("missing_column", closest.first, name, message) })
  end

  # A candidate's body begins with the header itself.
  def each_candidate(text)
    scanner = StringScanner.new(text)
    (1..HEADER_LINES).each do |line|
      break if scanner.eos?

      CELL.each_key do |separator|
        body = enum_for(:records, text, separator, scanner.pos, line)
        yield Header.new(line, body.first.last.map { |cell| fold_case(cell.strip) }, separator, body)
      end
      scanner.skip_until(/\n/)
    end
  end
end
