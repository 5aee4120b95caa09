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
end
