/* Cantrip's tokens. The whole text is scanned into a list first, and dsl.c decides which line breaks end statements. */
%top{
#include "compiler/read/reader.h"
#include "parser.h"
}
%{
#define YY_FATAL_ERROR(message) ((void)(message), out_of_memory())
#define YY_INPUT(buffer, count, most) ((void)(most), (count) = 0) /* the text is all in memory */
#define YY_USER_ACTION yyextra->start = yyextra->end; yyextra->end += (uint32_t)yyleng;
#define TOKEN(kind) add_token(yyextra, TOKEN_##kind)
#define MISTAKE(kind, advice) add_mistake(yyextra, TOKEN_##kind, advice)
%}

%option reentrant prefix="cantrip_lex" extra-type="Reader *"
%option 8bit full noyywrap nodefault nounput noinput never-interactive nounistd batch

NUMBER  ([0-9]+(_[0-9]+)*(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]+)?
/* See mask_characters for the last three bytes, which UTF-8 does not use. */
LETTER  [A-Za-z_\x80-\xfc]
FOLLOWER \xfd\xff*
STRANGE [\xfd\xfe]\xff*
QUOTED  \"([^"\\\n]|\\.)*

%%

[ \t\f\v]+                      ;
\n                              TOKEN(BREAK);
"///"([^/\n].*)?                { if (yyextra->keeps_comments) TOKEN(COMMENT); else add_doc(yyextra); }
"//".*                          { if (yyextra->keeps_comments) TOKEN(COMMENT); }
"/*"([^*]|\*+[^*/])*\*+"/"      {
                                    if (yyextra->keeps_comments) TOKEN(COMMENT);
                                    else if (memchr(yytext, '\n', (size_t)yyleng)) TOKEN(BREAK);
                                }
"/*"([^*]|\*+[^*/])*\**         {
                                    yyextra->end = yyextra->start + 2;
                                    error_at(yyextra->diagnostics, matched_span(yyextra), "this comment has no end");
                                    hint(yyextra->diagnostics, "close it with `*/`");
                                    yyextra->end = yyextra->start + (uint32_t)yyleng;
                                    yyextra->is_garbled = true;
                                }

"and"       TOKEN(AND);
"check"     TOKEN(CHECK);
"else"      TOKEN(ELSE);
"event"     TOKEN(EVENT);
"every"     TOKEN(EVERY);
"expect"    TOKEN(EXPECT);
"false"     TOKEN(FALSE);
"for"       TOKEN(FOR);
"if"        TOKEN(IF);
"in"        TOKEN(IN);
"is"        TOKEN(IS);
"let"       TOKEN(LET);
"modify"    TOKEN(MODIFY);
"not"       TOKEN(NOT);
"on"        TOKEN(ON);
"or"        TOKEN(OR);
"pulse"     TOKEN(PULSE);
"return"    TOKEN(RETURN);
"true"      TOKEN(TRUE);
"var"       TOKEN(VAR);
"wait"      TOKEN(WAIT);
"weight"    TOKEN(WEIGHT);
"when"      TOKEN(WHEN);
"while"     TOKEN(WHILE);
"with"      TOKEN(WITH);

{NUMBER}%                       add_number(yyextra, (uint32_t)yyleng - 1);
{NUMBER}({LETTER}({LETTER}|{FOLLOWER})*)? {
                                    uint32_t digits = (uint32_t)yyleng;
                                    while (yytext[digits - 1] < '0' || yytext[digits - 1] > '9') digits--;
                                    add_number(yyextra, digits);
                                }
{QUOTED}\"                      add_quoted(yyextra, true);
{QUOTED}\\?                     add_quoted(yyextra, false);
'[^'\n]*'                       MISTAKE(STRING, "write text in double quotes");

{LETTER}({LETTER}|{FOLLOWER}|[0-9])* add_name(yyextra);
{STRANGE}                       add_strange_character(yyextra);

"("     TOKEN(OPEN_PAREN);
")"     TOKEN(CLOSE_PAREN);
"["     TOKEN(OPEN_BRACKET);
"]"     TOKEN(CLOSE_BRACKET);
"{"     TOKEN(OPEN_BRACE);
"}"     TOKEN(CLOSE_BRACE);
";"     TOKEN(SEMICOLON);
":"     TOKEN(COLON);
","     TOKEN(COMMA);
"."     TOKEN(DOT);
".."    TOKEN(RANGE);
"->"    TOKEN(ARROW);
"+"     TOKEN(PLUS);
"-"     TOKEN(MINUS);
"*"     TOKEN(TIMES);
"/"     TOKEN(DIVIDE);
"="     TOKEN(ASSIGN);
"+="    TOKEN(PLUS_ASSIGN);
"-="    TOKEN(MINUS_ASSIGN);
"*="    TOKEN(TIMES_ASSIGN);
"/="    TOKEN(DIVIDE_ASSIGN);
"=="    TOKEN(EQUAL);
"!="    TOKEN(UNEQUAL);
"~="    TOKEN(NEAR);
"<"     TOKEN(LESS);
"<="    TOKEN(AT_MOST);
">"     TOKEN(GREATER);
">="    TOKEN(AT_LEAST);

"..."   MISTAKE(RANGE, "write two dots");
"++"    MISTAKE(YYEMPTY, "write `+= 1`");
"&&"    MISTAKE(AND, "write `and`");
"||"    MISTAKE(OR, "write `or`");
"!"     MISTAKE(NOT, "write `not`");
"%"     MISTAKE(TIMES, "the remainder is `mod(a, b)`; a percentage has no space before `%`");
"^"     MISTAKE(TIMES, "write `pow(a, b)`");
"#".*   MISTAKE(YYEMPTY, "a comment starts with `//`");
.       add_strange_character(yyextra);

%%

void scan(Reader *reader, uint32_t size) {
    yyscan_t scanner;
    if (yylex_init_extra(reader, &scanner)) out_of_memory();
    yy_scan_buffer(mask_characters(reader, size), (yy_size_t)size + 2, scanner);
    yylex(scanner);
    yylex_destroy(scanner);
    (void)yy_fatal_error; /* flex always defines it, though YY_FATAL_ERROR has taken its place */
}
