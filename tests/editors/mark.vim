" Mark() writes FILE.marked for each argument: its text, with what is highlighted as ‹class text›.
scriptencoding utf-8

let s:CLASSES = ['Keyword', 'Kind', 'Declared', 'Call', 'Property', 'Argument', 'Type', 'Boolean', 'Number', 'Time', 'String',
      \ 'Escape', 'Comment', 'Doc', 'Mistake']

" A group counts only if its links lead to one of the standard groups, which colour schemes know.
function! s:ClassOf(id) abort
  let l:group = synIDattr(a:id, 'name')
  if l:group ==# '' || synIDattr(synIDtrans(a:id), 'name') =~# '^cantrip'
    return ''
  endif
  let l:link = matchstr(execute('highlight ' . l:group), 'links to \zscantrip\w*')
  let l:class = (l:link ==# '' ? l:group : l:link)[len('cantrip') :]
  return l:class ==# 'Todo' ? 'comment' : index(s:CLASSES, l:class) < 0 ? '' : tolower(l:class)
endfunction

function! s:MarkLine(number, classes) abort
  let [l:marked, l:open, l:column] = ['', '', 1]
  for l:character in split(getline(a:number), '\zs')
    let l:id = synID(a:number, l:column, 0)
    if !has_key(a:classes, l:id)
      let a:classes[l:id] = s:ClassOf(l:id)
    endif
    if a:classes[l:id] !=# l:open
      let l:marked .= l:open ==# '' ? '' : '›'
      let l:open = a:classes[l:id]
      let l:marked .= l:open ==# '' ? '' : '‹' . l:open . ' '
    endif
    let l:marked .= l:character
    let l:column += len(l:character)
  endfor
  return l:marked . (l:open ==# '' ? '' : '›')
endfunction

function! Mark() abort
  let l:classes = {}
  for l:file in argv()
    execute 'edit' fnameescape(l:file)
    call writefile(map(range(1, line('$')), 's:MarkLine(v:val, l:classes)'), l:file . '.marked')
  endfor
endfunction
