<?php

namespace Autofixd;

/** Makes the folder for one call. */
function begin(): string
{
    $calls = dirname(__DIR__) . '/calls';
    for ($number = 1; !@mkdir("$calls/$number"); $number++) {
        is_dir("$calls/$number") || exit(1);
    }
    file_put_contents("$calls/$number/runner", 'PHPUnit');
    file_put_contents("$calls/$number/dir", getcwd());
    return "$calls/$number";
}

/**
 * Removes an option that PHPUnit refuses to be given twice, and returns its value.
 * @param string[] $args
 */
function take(array &$args, string $option): ?string
{
    foreach ($args as $i => $arg) {
        if ($arg === $option) {
            return array_splice($args, $i, 2)[1] ?? null;
        }
        if (strpos($arg, "$option=") === 0) {
            return substr(array_splice($args, $i, 1)[0], strlen("$option="));
        }
    }
    return null;
}

/** A filter for the selected files, whose classes are named after them, or null if all are wanted. */
function selection(): ?string
{
    $only = dirname(__DIR__) . '/only';
    if (!is_file($only)) {
        return null;
    }
    $classes = array_map(function (string $file): string {
        return preg_quote(pathinfo($file, PATHINFO_FILENAME), '/');
    }, file($only, FILE_IGNORE_NEW_LINES));
    return '/\b(' . implode('|', $classes) . ')::/';
}

/**
 * PHP with its own options, such as -d memory_limit, which are not in argv.
 * @param string[] $argv
 * @return string[]
 */
function interpreter(array $argv): array
{
    $words = explode("\0", (string) @file_get_contents('/proc/self/cmdline'), -1);
    return array_merge([PHP_BINARY], array_slice($words, 1, -count($argv)));
}

/** @param string[] $argv */
function runPHPUnit(array $argv): void
{
    if (preg_grep('/^--(version|help|list-|warm-coverage-cache|atleast-version)/', $argv)) {
        return;
    }
    $call = begin();
    $args = array_values(preg_grep('/^--stop-on-/', array_slice($argv, 1), PREG_GREP_INVERT));
    $wanted = ['report' => take($args, '--log-junit'), 'log' => take($args, '--log-teamcity')];
    $filter = take($args, '--filter') ?? selection();
    $ours = ['--log-junit', "$call/report", '--log-teamcity', "$call/log"];
    if ($filter !== null) {
        array_push($ours, '--filter', $filter);
    }

    putenv('AUTOFIXD_IN_RUNNER=1');
    $words = array_merge(interpreter($argv), [$argv[0]], $ours, $args);
    $status = proc_close(proc_open($words, [STDIN, STDOUT, STDERR], $pipes));

    // Newer versions fail when the filter leaves no test. One that died has written no report.
    $report = (string) @file_get_contents("$call/report");
    $nothingSelected = selection() !== null && $report !== '' && strpos($report, '<testcase') === false;
    file_put_contents("$call/exit", $nothingSelected && $status === 1 ? '0' : (string) $status);
    foreach (array_filter($wanted) as $name => $file) {
        @mkdir(dirname($file), 0777, true);
        @copy("$call/$name", $file);
    }
    exit(0);
}
