# frozen_string_literal: true

require "minitest/autorun"
require "tempfile"
require_relative "../job"

# What the tests share.
module TestHelper
  def case_file(name) = File.expand_path("../../cases/#{name}.csv", __dir__)

  def refusal_codes(&) = assert_raises(Refusal, &).faults.map(&:code).uniq

  def assert_close(expected, actual, delta = 1e-9)
    assert_equal expected.size, actual.size
    expected.to_a.zip(actual.to_a) { |wanted, got| assert_in_delta wanted, got, delta }
  end
end
