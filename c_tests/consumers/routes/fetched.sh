# FetchContent, from a git repository.

consume -DROUTE=fetched -DSIMTICK_URL="$url" -G "Unix Makefiles"
