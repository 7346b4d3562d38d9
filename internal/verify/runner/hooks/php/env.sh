# An empty entry in the list stands for the installation's own folder.
export AUTOFIXD_HOOKS="$hooks" PHP_INI_SCAN_DIR="${PHP_INI_SCAN_DIR-}:$hooks/php"
