#!/usr/bin/env bash
# Tests docs/library.md against the library's comments, and the program that writes it, scripts/reference.c.
# shellcheck disable=SC2016 # the backticks are Markdown's
. tests/common.sh
root=$PWD

copy_a_file() { cp "$root/stdlib/values.skill" .; }

# Adds the input to that file of the library, and writes the page with it.
write_page() { cat >>values.skill && "$build/scripts/reference" values.skill >page 2>err; }

has_line() { grep -qxF -- "$1" page || { echo "the page lacks: $1" && sed -n '/^## Values/,$p' page && false; }; }

# is_refused MESSAGE: with the input added, no page is written.
is_refused() {
    local status=0
    write_page || status=$?
    [ $status = 1 ] && [ ! -s page ] && has err "$1"
}

test_the_page_is_up_to_date() {
    "$build/scripts/reference" >page
    diff -u "$root/docs/library.md" page || { echo 'docs/library.md is stale: run `make reference`' && false; }
}

test_a_public_name_needs_a_comment() {
    local declaration
    for declaration in 'fn bare() -> num = 1' 'const bare = 1' 'event bare(unit: unit)' 'enum bare { one }' \
        'tag bare, barer' $'///\nclip bare' $'// Not for readers.\nattribute bare = 1' 'property bare -> num = 1'; do
        copy_a_file
        is_refused 'error: `bare` is public, and has no `///` comment' <<<$'\n'"$declaration"
        has err "values.skill:$(wc -l <values.skill | tr -d ' '):"
    done
}

test_an_overload_needs_its_own_comment() {
    is_refused '`abs` is public' <<<'fn abs(v: vec) -> num = length(v)'
}

test_a_file_needs_an_introduction() {
    sed '1,/^$/d' "$root/stdlib/values.skill" >values.skill
    is_refused 'values.skill:1:1: error: a file of the library starts with a `//` comment' </dev/null
}

test_a_library_with_an_error_has_no_page() {
    is_refused nonesuch <<<$'/// Wrong.\nfn wrong() -> num = nonesuch'
}

test_only_the_librarys_files_are_taken() {
    if "$build/scripts/reference" other.skill >page 2>err; then false; fi
    has err 'other.skill: the library has no file of this name'
    if "$build/scripts/reference" units.skill >page 2>err; then false; fi
    has err 'units.skill: No such file'
}

test_private_names_are_left_out() {
    write_page <<'END'
enum _secret { secret_member }
const _secret_number = 3
/// Open.
fn open(count: num = _secret_number) -> num = count
END
    has_line '| `fn open(count: num = ...) -> num` | Open. |'
    lacks page secret
}

test_each_kind_shows_what_a_designer_needs() {
    write_page <<'END'
/// Luck.
attribute luck = 25% { min: 0; max: 1 }
/// A dozen,
/// and no more.
const dozen = 12
/// Moods.
enum mood {
  calm, bored
  /// It bites.
  angry
}
/// Read.
property age(unit: unit) -> time = unit.clock
/// Written.
property height(unit: unit) -> num = unit.position.y
setter height(unit: unit, to: num) { unit.position = vec(0, to, 0) }
/// Changed.
event paying(unit: unit, var gold: num)
/// Refused.
event leaving(unit: unit) { asked: true }
/// Told.
event paid(unit: unit) { log: "{unit} pays" }
END
    has_line '| `attribute luck = 25% { min: 0; max: 1 }` | Luck. |'
    has_line '| `const dozen: num` | A dozen, and no more. |'
    has_line '| `enum mood` | Moods.<br>`calm`, `bored`<br>`angry`: It bites. |'
    has_line '| `unit.age: time` | Read. |'
    has_line '| `unit.height: num` ✎ | Written. |'
    sed -n '/^## Values/,$p' page | grep -E '^\| (Asked event|Notice|`event)' | diff - <(
        cat <<'END'
| Asked event | Meaning |
| `event paying(unit: unit, var gold: num)` | Changed. |
| `event leaving(unit: unit)` | Refused. |
| Notice | Meaning |
| `event paid(unit: unit)` | Told. |
END
    )
}

test_a_comment_stays_text() {
    write_page <<'END'
/// a | b, <b>*c*</b> &amp; [d](e) \
/// # `f | g`, ``h`i`` and a lone `
clip odd(text: string = "`|")
END
    has_line '| ``clip odd(text: string = "`\|")`` | a \| b, \<b\>\*c\*\</b\> \&amp; \[d\](e) \\ # `f \| g`, ``h`i`` and a lone \` |'
}

test_an_introduction_links_to_the_manual() {
    sed '1,/^$/d' "$root/stdlib/values.skill" >rest
    printf '%s\n' '// # `a | b`. See docs/rules.md and' '// docs/hits.md#bound-tracks.' '' | cat - rest >values.skill
    write_page </dev/null
    has_line '[values.skill](../stdlib/values.skill): # `a | b`. See [Rules](rules.md) and [Hits: bound tracks](hits.md#bound-tracks).'
}

run_test_functions copy_a_file "$@"
