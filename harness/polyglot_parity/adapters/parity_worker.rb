# frozen_string_literal: true

require "json"

# Makes a Ruby block a warm worker for polyglot-parity. Standard library only.
#
#   require "parity_worker"
#
#   ParityWorker.serve do |request| # a hash: "suite", "inputs", "params", "output"
#     # write <table>.csv, or rejected.csv, into request["output"]
#   end
module ParityWorker
  class << self
    # Answers requests until standard input closes. Started by hand, answers the one named as an argument.
    def serve(&handler)
      token = ENV.delete("PARITY_TOKEN")
      return converse(token, handler) if token

      abort "Give one request file, or declare this implementation with warm = true." unless ARGV.size == 1
      exit answer(handler, ARGV.first)
    end

    private

    def converse(token, handler)
      # Private copies, so that a pipeline that reads stdin or closes stdout cannot break the conversation.
      requests = $stdin.dup.binmode
      signals = $stdout.dup
      $stdin.reopen(File::NULL)
      $stdout.sync = signals.sync = true
      signals.write("#{token} forking\n")
      requests.each_line(chomp: true) do |path|
        answered = path.delete_prefix!("fork ") ? answer_in_child(handler, path) : answer(handler, path)
        signals.write("#{token} #{answered ? 'done' : 'failed'}\n")
      end
    end

    def answer(handler, path)
      handler.call(JSON.parse(File.read(path, encoding: "UTF-8")))
      true
    rescue SystemExit => e
      e.success?
    rescue StandardError, ScriptError, SystemStackError => e
      warn e.full_message(highlight: false, order: :bottom)
      false
    end

    def answer_in_child(handler, path)
      Process.wait2(fork { exit!(answer(handler, path)) }).last.success?
    end
  end
end
