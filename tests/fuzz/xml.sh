# shellcheck shell=bash disable=SC2034,SC2154 # run.sh has these variables
. tests/fuzz/support/sources.sh
short_runs=600 max_length=9000

# Few sources are XML, so the others are converted.
write_seeds() {
    local file
    add_language_words
    {
        sed -nE 's/.*<xs:element name="([^"]*)".*/<\1\/>/p; s/.*<xs:attribute name="([^"]*)".*/ \1="1"/p' grammar/cantrip.xsd
        printf '%s\n' '<!--/ ' '<!--' '-->' '<![CDATA[' ']]>' '<?a b?>' '<!DOCTYPE a>' '&lt;' '&amp;' '&quot;' '&#10;' '&#x4e2d;' ' xmlns:a="b"'
    } | add_words
    { sources_ending xml && sources_ending skill && examples_in_manual skill "$work/xml.examples"; } | some 7 | while read -r file; do
        if [[ $file == *.xml ]]; then
            cp "$file" "$1/${file//\//-}"
        else
            cantrip convert "$file" "$file" -o "$1/${file//\//-}.xml" 2>/dev/null || true # some are broken on purpose
        fi
    done
}
