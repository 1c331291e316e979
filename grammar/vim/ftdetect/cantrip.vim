" Vim reads this file inside its own group of autocommands.
autocmd BufNewFile,BufRead *.skill setfiletype cantrip
