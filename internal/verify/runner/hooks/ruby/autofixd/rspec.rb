# frozen_string_literal: true

module Autofixd
  # Stands before RSpec::Core::Runner.
  module RSpecRunner
    # @return [Integer] the exit code
    def run(*)
      status = 0
      Call.around('RSpec') { (status = super).zero? } ? 0 : status
    end

    # @param groups [Array<Class>] those at the top of their files
    def run_specs(groups)
      call = Call.current
      return super unless call

      configuration.force(fail_fast: false)
      status = super(groups.select { |group| call.wants?(group.metadata[:rerun_file_path]) })
      configuration.reporter.examples.each { |example| record(call, example) }
      status
    end

    private

    def record(call, example)
      result = example.execution_result
      titles = example.example_group.parent_groups.reverse.map(&:description) << title(example.metadata)
      status = result.status == :pending ? 'skipped' : result.status.to_s
      output = result.status == :failed ? Autofixd.rspec_failure(result.exception) : result.pending_message
      call.record(example.metadata[:rerun_file_path], titles, status, output)
    end

    # RSpec names an example that has no title after its matcher, or after its line if it fails before that.
    def title(metadata)
      return metadata[:description] unless metadata[:description_args].empty?

      file = metadata[:absolute_file_path]
      File.file?(file) ? File.readlines(file, mode: 'rb')[metadata[:line_number] - 1].to_s.strip : ''
    end
  end

  # Stands before RSpec::Core::Configuration, which runs no example once a file has failed to load.
  module RSpecConfiguration
    private

    def load_file_handling_errors(method, file)
      return super unless Call.current && method == :load

      begin
        load(file)
      rescue ScriptError, StandardError => e
        warn "An error occurred while loading #{file}.", Autofixd.rspec_failure(e)
        Call.current.record(file, [], 'unloaded', Autofixd.rspec_failure(e)) if Call.current.wants?(file)
      end
    end
  end

  # Stands before RSpec::Core::Reporter, for the errors of hooks that belong to no example.
  module RSpecReporter
    # @param error [Exception]
    # @param context [String]
    def notify_non_example_exception(error, context)
      Call.current&.write('fault', "#{context}\n#{Autofixd.rspec_failure(error)}\n")
      super
    end
  end

  # @param error [Exception]
  # @return [String]
  def self.rspec_failure(error)
    frames = ::RSpec.configuration.backtrace_formatter.format_backtrace(error.backtrace || [])
    frames = frames.reject { |frame| frame.include?(HOOKS) }.map { |frame| "    at #{frame}" }
    ["#{error.class}: #{error.message.strip}", *frames].map(&:b).join("\n")
  end

  PATCHES['RSpec::Core::Runner'] = ->(runner) { runner.prepend(RSpecRunner) }
  PATCHES['RSpec::Core::Configuration'] = ->(configuration) { configuration.prepend(RSpecConfiguration) }
  PATCHES['RSpec::Core::Reporter'] = ->(reporter) { reporter.prepend(RSpecReporter) }
end
