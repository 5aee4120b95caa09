# frozen_string_literal: true

# Serves the pipelines to polyglot-parity.

require "parity_worker"
require_relative "job"

ParityWorker.serve { |request| Job.run(*request.fetch_values("suite", "inputs", "params", "output")) }
