<?php
// Loaded by every PHP process of the test command. One that turns out to be PHPUnit is started
// again with the options that make it report.

if (
    getenv('AUTOFIXD_IN_RUNNER') === false
    && preg_match('~(^|/)(simple-)?phpunit(-[\d.]+)?(\.phar)?$~', $_SERVER['argv'][0] ?? '')
) {
    require __DIR__ . '/phpunit.php';
    \Autofixd\runPHPUnit($_SERVER['argv']);
}
