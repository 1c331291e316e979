" `:make` checks the working directory, or the paths in g:cantrip_makeprg_params.
if exists('current_compiler')
  finish
endif
let current_compiler = 'cantrip'

execute 'CompilerSet makeprg=' . escape('cantrip check ' . get(g:, 'cantrip_makeprg_params', '.'), ' \|"')

" The column comes from the caret: the one after the line number counts characters, and Vim would take it for bytes.
execute 'CompilerSet errorformat=' . escape(join([
      \ '%C%*[ ]| %p^%.%#',
      \ '%C%*[ 0-9] |%.%#',
      \ '%Z%*[ ]= %m',
      \ '%E%f:%l:%*\d: error: %m',
      \ '%W%f:%l:%*\d: warning: %m',
      \ '%-G%\d%\+ %[ew]%.%#'], ','), ' \|"')
