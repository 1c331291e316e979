" Vim reads this file inside its own group of autocommands. `setfiletype` would lose to its guess from the first line,
" which takes `tag fire` for a git object.
autocmd BufNewFile,BufRead *.skill setlocal filetype=cantrip
