# frozen_string_literal: true

# Loaded by every Ruby process of the test command. It loads no gem, since Bundler has yet to
# choose their versions, and does nothing until a test runner is defined.
module Autofixd
  HOOKS = File.dirname(__dir__)

  # The folder of one call of a runner.
  class Call
    class << self
      # @return [Call, nil] the call that is running
      attr_accessor :current
    end

    # Runs the block as a call, unless it is part of another.
    # @param runner [String]
    # @yieldreturn [Boolean] whether the runner succeeded
    # @return [Boolean] whether the command should go on
    def self.around(runner)
      return yield if ENV.key?('AUTOFIXD_IN_RUNNER')

      begin
        ENV['AUTOFIXD_IN_RUNNER'] = '1'
        call = self.current = new(runner)
        call.finish(yield)
        true
      ensure
        self.current = nil
        ENV.delete('AUTOFIXD_IN_RUNNER')
      end
    end

    # @param runner [String]
    def initialize(runner)
      @dir = Dir.pwd
      @results = []
      only = File.join(HOOKS, 'only')
      @only = File.read(only, encoding: 'UTF-8').lines(chomp: true) if File.exist?(only)
      @folder = make_folder
      write('runner', runner)
      write('dir', @dir)
    end

    # @return [Boolean] whether only some files are to be run
    def narrowed?
      !@only.nil?
    end

    # @param file [String]
    # @return [Boolean]
    def wants?(file)
      !narrowed? || @only.include?(absolute(file))
    end

    # @param file [String]
    # @param titles [Array<String>] from the outermost group to the test
    # @param status [String] passed, failed, skipped or unloaded
    # @param output [String, nil]
    def record(file, titles, status, output)
      @results << { file: absolute(file), titles: titles.map { |title| utf8(title) }, status: status,
                    output: utf8(output) }
    end

    # @param name [String]
    # @param text [String]
    def write(name, text)
      File.write(File.join(@folder, name), text, mode: 'ab')
    end

    # @param success [Boolean]
    def finish(success)
      require 'json'
      write('report', @results.map { |result| "#{JSON.generate(result)}\n" }.join)
      write('exit', success ? '0' : '1')
    end

    private

    def absolute(file)
      utf8(File.expand_path(file, @dir))
    end

    def utf8(text)
      text.to_s.dup.force_encoding('UTF-8').scrub
    end

    def make_folder(number = 1)
      File.join(HOOKS, 'calls', number.to_s).tap { |folder| Dir.mkdir(folder) }
    rescue Errno::EEXIST
      number += 1
      retry
    end
  end

  # What to put in front of a runner's classes, by their names. Each hook adds its own.
  PATCHES = {}
  require_relative 'autofixd/minitest'
  require_relative 'autofixd/rspec'

  # A class may redefine its own name method.
  name_of = Module.instance_method(:name)
  TracePoint.new(:class) { |event| PATCHES.delete(name_of.bind(event.self).call)&.call(event.self) }.enable
end
