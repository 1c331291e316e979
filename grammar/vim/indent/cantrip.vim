" Indents as `cantrip fmt` does, by following the brackets from the start of the declaration.
if exists('b:did_indent')
  finish
endif
let b:did_indent = 1

setlocal autoindent nolisp indentexpr=CantripIndent(v:lnum) indentkeys=0{,0},0),0],!^F,o,O
let b:undo_indent = 'setlocal autoindent< lisp< indentexpr< indentkeys<'

if exists('*CantripIndent')
  finish
endif
let s:options = &cpoptions
set cpoptions&vim

let s:PAGE_WIDTH = 120
let s:TEXT = '\v"%([^"\\]|\\.)*"?|//.*|/\*.{-}%(\*/|$)'
let s:GOES_ON = '\v\C%([-+*/=<>:,.]|\k@4<!%(and|or|not|in|when))$'

" The nearest line above that starts in the first column, and cannot be inside a comment.
function! s:FirstLine(number) abort
  let l:view = winsaveview()
  call cursor(a:number, 1)
  while 1
    let l:first = search('^\K', 'bW')
    if !l:first || search('\(/\*\)\|\*/', 'bWp') != 2
      call winrestview(l:view)
      return max([l:first, 1])
    endif
  endwhile
endfunction

" A line with its comments turned to spaces and its strings to zeros, byte for byte.
function! s:Code(state, line) abort
  let l:line = a:line
  if a:state.in_comment
    let l:end = matchend(l:line, '\*/')
    if l:end < 0
      return ''
    endif
    let a:state.in_comment = 0
    let l:line = repeat(' ', l:end) . l:line[l:end :]
  endif
  return l:line =~# '["/]' ? substitute(l:line, s:TEXT, '\=s:Blank(a:state, submatch(0))', 'g') : l:line
endfunction

function! s:Blank(state, text) abort
  let a:state.in_comment = a:text =~# '^/\*' && a:text !~# '^/\*.*\*/$'
  return repeat(a:text[0] ==# '"' ? '0' : ' ', len(a:text))
endfunction

function! s:Open(state, number, code, at) abort
  let l:is_block = a:code[a:at] ==# '{'
  let l:outside = l:is_block ? a:state.statement : a:state.indent
  let l:column = strdisplaywidth(getline(a:number)[: a:at])
  let l:hangs = l:is_block || a:code[a:at + 1 :] !~# '\S' || l:column > s:PAGE_WIDTH
  call add(a:state.open, {'is_block': l:is_block, 'statement': a:state.statement,
        \ 'outside': l:outside, 'inside': l:hangs ? l:outside + shiftwidth() : l:column})
endfunction

function! s:Follow(state, number) abort
  if !a:state.in_comment
    let a:state.indent = indent(a:number)
  endif
  let l:code = s:Code(a:state, getline(a:number))
  if l:code !~# '\S'
    return
  endif
  if a:state.open[-1].is_block && !a:state.goes_on
    let a:state.statement = a:state.indent
  endif
  let l:at = match(l:code, '[][(){}]')
  while l:at >= 0
    let l:bracket = l:code[l:at]
    " A brace shows that a bracket was left open.
    while l:bracket =~# '[{}]' && !a:state.open[-1].is_block
      call remove(a:state.open, -1)
    endwhile
    if l:bracket =~# '[[({]'
      call s:Open(a:state, a:number, l:code, l:at)
    elseif len(a:state.open) > 1 && a:state.open[-1].is_block == (l:bracket ==# '}')
      let a:state.statement = remove(a:state.open, -1).statement
    endif
    let l:at = match(l:code, '[][(){}]', l:at + 1)
  endwhile
  let a:state.goes_on = matchstr(l:code, '\S\+\ze\s*$') =~# s:GOES_ON
endfunction

function! CantripIndent(number) abort
  let l:state = {'open': [{'is_block': 1, 'inside': 0, 'outside': 0}],
        \ 'indent': 0, 'statement': 0, 'goes_on': 0, 'in_comment': 0}
  for l:above in range(s:FirstLine(a:number), a:number - 1)
    call s:Follow(l:state, l:above)
  endfor
  if l:state.in_comment
    return -1
  endif
  let l:line = getline(a:number)
  let l:around = (l:line =~# '^\s*}' ? filter(l:state.open, 'v:val.is_block') : l:state.open)[-1]
  if l:line =~# '^\s*[])}]'
    return l:around.outside
  endif
  return l:around.inside + (l:around.is_block && l:state.goes_on ? shiftwidth() : 0)
endfunction

let &cpoptions = s:options
unlet s:options
