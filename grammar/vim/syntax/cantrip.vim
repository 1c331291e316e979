" Highlights Cantrip. Few words are reserved: the others are keywords only where a name could not stand.
" ../../vscode/cantrip.tmLanguage.json has the same rules. Of two that match at one place, Vim takes the later.
if exists('b:current_syntax')
  finish
endif
let s:options = &cpoptions
set cpoptions&vim

syntax case match
syntax iskeyword @,48-57,_,192-255
syntax sync minlines=300

let s:name = '\K\k*'
let s:number = '%(\d+%(_\d+)*%(\.\d+)?|\.\d+)%([eE][-+]?\d+)?'
let s:infix = '%(and|or|in|is|on|for|when|weight)\k@!'
let s:verb = '%(allows|rejects|clears|suppresses)'
" No operand can follow a name, so a word that one does follow is a keyword.
let s:operand = '\s+%(' . s:infix . ')@!%(\k|["([]|-\S|\.\d)'
let s:declared = '\s+%(' . s:infix . '|' . s:verb . '\s+\K|from\s+")@!%(\K|")'

function! s:Match(group, pattern, ...) abort
  execute 'syntax match' a:group '`\v' . a:pattern . '`' join(a:000)
endfunction

" cantripStart cannot lead to the first column, as an empty match would cost the character after it.
function! s:Statement(group, pattern, ...) abort
  call s:Match(a:group, a:pattern, 'contained', join(a:000))
  call s:Match(a:group, '^' . a:pattern, join(a:000))
endfunction

" ---- Anywhere ----

syntax cluster cantripExpression contains=cantripName,cantripCall,cantripKeyword,cantripBoolean,cantripNumber,cantripTime,
      \cantripString,cantripOperator,cantripMistake,cantripComment,cantripDoc,cantripBrackets
syntax cluster cantripAfterTime contains=cantripWord,cantripHold

call s:Match('cantripName', s:name)
call s:Match('cantripCall', s:name . '\ze\(')
call s:Match('cantripProperty', s:name . '\ze\s*:')
call s:Match('cantripArgument', s:name . '\ze\s*:', 'contained')
call s:Match('cantripKeyword', '%(from|priority|again|until|first|increase|live|' . s:verb . ')\ze' . s:operand)
call s:Match('cantripKeyword', '%(and|check|else|event|every|expect|false|for|if|in|is|let|modify|not|on|or|'
      \ . 'pulse|return|true|var|wait|weight|when|while|with)\k@!')
call s:Match('cantripKeyword', 'wait\s+until\k@!')
call s:Match('cantripBoolean', '%(true|false)\k@!')
call s:Match('cantripOperator', '-\>|\.\.|[-+*/=<>]\=?|[!~]\=')
call s:Match('cantripMistake', '\.\.\.|\+\+|\&\&|\|\||!\=@!|[%^\u3000\uff01-\uff5e]|#.*|''[^'']*''')
call s:Match('cantripMistake', s:number . s:name)
call s:Match('cantripNumber', '%(' . s:number . ')@>%(\%|\k@!)')
call s:Match('cantripTime', s:number . '%(ms|s|f)\k@!', 'nextgroup=@cantripAfterTime skipwhite')

syntax match cantripBadEscape /\\./ contained
syntax match cantripEscape /\\["\\nt]/ contained
syntax region cantripString start=/"/ end=/"\|$/ contains=cantripEscape,cantripBadEscape

syntax keyword cantripTodo TODO FIXME contained
syntax match cantripComment `//.*` contains=cantripTodo,@Spell
syntax match cantripDoc `////\@!.*` contains=cantripTodo,@Spell
syntax region cantripComment start=`/\*` end=`\*/` contains=cantripTodo,@Spell

" A brace shows that a bracket was left open.
syntax region cantripBrackets matchgroup=cantripBracket start=/[([]/ end=/[)\]]\|\ze[{}]/
      \ contains=@cantripExpression,cantripArgument nextgroup=@cantripAfterTime skipwhite

" ---- At the start of a statement ----

syntax match cantripStart /^\s\+\|[{};]\s*/ nextgroup=@cantripStatement
syntax match cantripGoesOn /,\s*\n\s*/
syntax cluster cantripStatement contains=cantripOpener,cantripWord,cantripGroup,cantripOn,cantripTrack,cantripTable,
      \cantripBinding,cantripQualifier,cantripKind

call s:Statement('cantripOpener', '%(use|emit|cost|whenever)\ze' . s:operand)
call s:Statement('cantripWord', '%(commit|release|fail|refuse|break|continue)\ze%(\s*%($|[;}]|/[/*])|\s+%(when|weight)\k@!)')
call s:Match('cantripHold', 'hold%(\s+until\k@!|\ze\s+\K|\ze\s*\{)', 'contained')
call s:Statement('cantripGroup', '%(sequence|selector|random|parallel|race|branch|timeline|passive|relations|any)'
      \ . '%(\s+%(loop|atomic|reactive))*\ze%(\s*%($|\{|/[/*])|\s+for\k@!)')

call s:Statement('cantripOn', 'on\ze\s+\K', 'nextgroup=cantripHandled skipwhite')
call s:Match('cantripHandled', s:name, 'contained')

call s:Statement('cantripTrack', 'track\ze' . s:declared, 'nextgroup=cantripTrackName,cantripTrackText skipwhite')
call s:Match('cantripTrackName', s:name, 'contained nextgroup=cantripPersist skipwhite')
syntax region cantripTrackText start=/"/ end=/"\|$/ contained contains=cantripEscape,cantripBadEscape
      \ nextgroup=cantripPersist skipwhite
call s:Match('cantripPersist', 'persist\k@!', 'contained')

call s:Statement('cantripTable', s:name . '\ze\s+from\s+"')

call s:Statement('cantripBinding', '%(let|var|keep|param|const)\ze' . s:declared, 'nextgroup=cantripVariable skipwhite')
call s:Match('cantripVariable', s:name, 'contained nextgroup=cantripColon skipwhite')
call s:Match('cantripColon', ':', 'contained nextgroup=cantripType skipwhite')
call s:Match('cantripType', s:name, 'contained')

call s:Statement('cantripQualifier', '%(extern|native)\ze\s+' . s:name . s:declared, 'nextgroup=cantripKind skipwhite')
call s:Statement('cantripKind', '%(%(unit|skill|buff|projectile|field|part|talent|talents|rig|attribute|pool|state|tag|event'
      \ . '|clip|timeline|action|fn|record|enum|lane|cooldown_group|motion|test|scenario|rune|equipment|node|trigger'
      \ . '|machine|behavior|graph|dialogue|decorator|control|condition)|property|setter)\ze' . s:declared,
      \ 'nextgroup=cantripDeclared skipwhite')
call s:Match('cantripDeclared', s:name, 'contained nextgroup=cantripParameters,cantripResult,cantripAlso skipwhite')
call s:Match('cantripAlso', ',\ze\s*\K', 'contained nextgroup=cantripDeclared skipwhite')
call s:Match('cantripResult', '-\>', 'contained nextgroup=cantripType skipwhite')
call s:Match('cantripParameter', s:name . '\ze\s*:', 'contained nextgroup=cantripColon skipwhite')
syntax region cantripParameters matchgroup=cantripBracket start=/(/ end=/)\|\ze[{}]/ contained
      \ contains=@cantripExpression,cantripParameter nextgroup=cantripResult skipwhite

" ---- Colours ----

for [s:link, s:groups] in items({
      \ 'cantripKeyword': 'Opener Word Hold Group On Persist Qualifier',
      \ 'cantripKind': 'Track Table Binding',
      \ 'cantripDeclared': 'TrackName',
      \ 'cantripCall': 'Handled',
      \ 'cantripArgument': 'Parameter',
      \ 'cantripString': 'TrackText',
      \ 'cantripOperator': 'Result',
      \ 'cantripMistake': 'BadEscape',
      \ 'Statement': 'Keyword',
      \ 'Structure': 'Kind',
      \ 'Function': 'Declared Call',
      \ 'Identifier': 'Property Argument',
      \ 'Type': 'Type',
      \ 'Boolean': 'Boolean',
      \ 'Number': 'Number Time',
      \ 'String': 'String',
      \ 'SpecialChar': 'Escape',
      \ 'Operator': 'Operator',
      \ 'Comment': 'Comment',
      \ 'SpecialComment': 'Doc',
      \ 'Todo': 'Todo',
      \ 'Error': 'Mistake'})
  for s:group in split(s:groups)
    execute 'highlight default link cantrip' . s:group s:link
  endfor
endfor

let b:current_syntax = 'cantrip'
let &cpoptions = s:options
unlet s:options
