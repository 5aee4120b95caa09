# frozen_string_literal: true

require "numo/narray"

# Scores. Classes are numbered from 0. Rumale's own measures overlook a class that is only predicted.
module Metrics
  module_function

  # Actual classes down, predicted classes across.
  def confusion_matrix(actual, predicted, classes)
    pairs = (Numo::Int32.cast(actual) * classes) + Numo::Int32.cast(predicted)
    pairs.bincount(minlength: classes * classes).reshape(classes, classes)
  end

  # tp, fp, tn, fn.
  def binary_counts(actual, predicted)
    (tn, fp), (fn, tp) = confusion_matrix(actual, predicted, 2).to_a
    [tp, fp, tn, fn]
  end

  # Over the classes that occur on either side.
  def macro_f1(actual, predicted)
    counts = Numo::DFloat.cast(confusion_matrix(actual, predicted, [actual.max, predicted.max].max + 1))
    totals = counts.sum(axis: 0) + counts.sum(axis: 1)
    (2 * counts.diagonal / totals).mean(nan: true)
  end

  # Over the rows that have both; NaN if none has.
  def mean_absolute_error(actual, predicted) = (actual - predicted).abs.mean(nan: true)

  # Predictions land exactly on .5, so noise is removed before it can decide. Float#round goes away from zero.
  def round_half_even(values) = ((values * 1e6).rint / 1e6).rint
end
