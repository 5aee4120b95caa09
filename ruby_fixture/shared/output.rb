# frozen_string_literal: true

# Tables to CSV files. A table is a Hash of columns.
module Output
  module_function

  def from_rows(names, rows)
    names.each_with_index.to_h { |name, index| [name, rows.map { |row| row[index] }] }
  end

  # For a column of mixed types: the shortest text that reads back exactly, alike in both languages.
  def number_text(value)
    value == value.to_i ? value.to_i.to_s : value.to_s.sub(".0e", "e")
  end

  # The csv gem takes several times as long, and a good part of a short run just to load.
  def write_table(path, table)
    columns = table.values.map(&:to_a)
    File.open(path, "wb") do |file|
      file.puts table.keys.join(",")
      columns.first.each_index { |row| file.puts columns.map { |column| cell(column[row]) }.join(",") }
    end
  end

  # NaN is how arrays hold a null, and a null is written as an empty cell.
  def cell(value)
    case value
    when Float then value.nan? ? "" : value.to_s
    when String then value.match?(/[",\n]/) ? "\"#{value.gsub('"', '""')}\"" : value
    else value.to_s
    end
  end
end
