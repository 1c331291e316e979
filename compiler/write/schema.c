/* Writes an XSD, so that any XML editor can complete and check a build's elements, the game's own among them. */
#include "page.h"

#include <libxml/tree.h>
#include <string.h>

typedef struct SchemaAttribute {
    const char *name, *doc;
    const char *const *choices;
    uint32_t needed_by; /* how many of the element's meanings require it */
} SchemaAttribute;

/* One name may mean several things, as `cooldown` is a fn and a decorator. A schema has room for one, so they merge. */
typedef struct SchemaElement {
    const char *name, *content;
    Bytes doc;
    ARRAY(SchemaAttribute) attributes;
    uint32_t meanings;
    bool takes_any;
} SchemaElement;

typedef struct SchemaGroup {
    const char *name;
    ARRAY(SchemaElement *) elements;
} SchemaGroup;

/* In a list of attributes, `!` marks one that is required and `?` one that is true or false. `*` allows any. */
typedef struct Form {
    const char *group, *name, *attributes, *content;
} Form;

static const Form FORMS[] = {
    {"top", "use", "module!", NULL},
    {"top", "relations", "", "relations"},
    {"top block talents", "table", "of! from! *", "block"},
    {"top block", "let", "name! type value", NULL},
    {"top block", "var", "name! type value", NULL},
    {"top block", "const", "name! type value", NULL},
    {"top block", "on", "event! as from priority again goto if", "block"},
    {"top block", "every", "period! first", "block"},
    {"relations", "relation", "subject! verb! objects!", NULL},
    {"members", "member", "name!", NULL},
    {"block talents", "property", "name! value!", NULL},
    {"block track", "clip", "from! to! block?", "block"},
    {"block track", "at", "time! hold? block?", "block"},
    {"block", "parameter", "name! type! default var?", NULL},
    {"block", "keep", "name! type value", NULL},
    {"block", "param", "name! type value", NULL},
    {"block", "cost", "pool! amount!", NULL},
    {"block", "set", "target! op value!", NULL},
    {"block", "modify", "attribute! op! value! live?", NULL},
    {"block", "do", "call! block?", "block"},
    {"block", "if", "that!", "block"},
    {"block", "else", "", "block"},
    {"block", "while", "that!", "block"},
    {"block", "for", "name! in!", "block"},
    {"block", "return", "value", NULL},
    {"block", "wait", "for until event as from", NULL},
    {"block", "expect", "that!", NULL},
    {"block", "check", "that!", NULL},
    {"block", "pulse", "time!", "block"},
    {"block", "whenever", "that!", "block"},
    {"block", "with", "hold! block?", "block"},
    {"block", "track", "name! persist? on", "track"},
    {"block", "goto", "state!", NULL},
    {"block", "transition", "goto! if", "block"},
    {"block", "wire", "from! to!", NULL},
    {"block", "node", "name! value *", "block"},
    {"block", "sequence", "loop? atomic? reactive?", "block"},
    {"block", "selector", "reactive?", "block"},
    {"block", "parallel", "for in", "block"},
    {"block", "race", "for in", "block"},
};

static const char TIMELINE_SETTINGS[] = "frame_rate speed start loop rounds reverse states grants parts";
static const char *const FLAG_CHOICES[] = {"true", "false", NULL};

typedef struct Schema {
    Program *program;
    Arena *arena;
    SchemaGroup groups[6];
    Map elements; /* by group and name */
    Bytes out;
} Schema;

static void add_attribute(Schema *schema, SchemaElement *element, SchemaAttribute attribute) {
    if (!is_xml_name(attribute.name)) return;
    for (uint32_t i = 0; i < element->attributes.count; i++) {
        SchemaAttribute *known = &element->attributes.items[i];
        if (!same_text(known->name, attribute.name)) continue;
        known->needed_by += attribute.needed_by;
        if (!attribute.choices) known->choices = NULL;
        return;
    }
    APPEND(schema->arena, element->attributes, attribute);
}

static void add_attributes(Schema *schema, SchemaElement *element, const char *list) {
    for (size_t length; *(list += strspn(list, " ")); list += length) {
        length = strcspn(list, " ");
        const char *name = copy_text(schema->arena, list, strcspn(list, " !?"));
        if (*name == '*')
            element->takes_any = true;
        else
            add_attribute(
                schema, element,
                (SchemaAttribute){name, NULL, list[length - 1] == '?' ? FLAG_CHOICES : NULL, list[length - 1] == '!'});
    }
}

static SchemaElement *add_element(Schema *schema, const char *group, const char *name, const char *content) {
    const char *key = format_text(schema->arena, "%s %s", group, name);
    MapEntry *entry = map_entry(schema->arena, &schema->elements, key, strlen(key));
    SchemaElement *element = entry->pointer;
    for (size_t i = 0; !element && i < COUNT_OF(schema->groups); i++) {
        if (!same_text(schema->groups[i].name, group)) continue;
        element = entry->pointer = NEW(schema->arena, SchemaElement);
        element->name = name;
        APPEND(schema->arena, schema->groups[i].elements, element);
    }
    if (!element) out_of_memory();
    if (content) element->content = element->content && !same_text(element->content, content) ? "block" : content;
    element->meanings++;
    return element;
}

static SchemaElement *add_statement(Schema *schema, const char *group, const char *name, const char *content) {
    SchemaElement *element = add_element(schema, group, name, content);
    add_attributes(schema, element, "when weight");
    return element;
}

static void add_declaration(Schema *schema, const char *group, const char *word) {
    static const char *const OWN[] = {"returns", "value", "members", NULL};
    SymbolKind kind = kind_of_word(word);
    bool is_nested = kind == SYMBOL_STATE && !same_text(group, "top");
    SchemaElement *element = add_element(schema, group, word,
                                         kind == SYMBOL_ENUM          ? "members"
                                         : kind == SYMBOL_TALENT_TREE ? "talents"
                                                                      : "block");
    add_attributes(schema, element, "name!");
    for (const char *const *name = OWN; *name; name++)
        if (is_attribute_of(word, *name)) add_attributes(schema, element, *name);
    if (kind == SYMBOL_FN || kind == SYMBOL_EVENT || same_text(word, "action"))
        add_attributes(schema, element, "extern?");
    if (kind == SYMBOL_MOTION || same_text(word, "rune")) add_attributes(schema, element, "for");
    if (kind == SYMBOL_STATE && !is_nested) add_attributes(schema, element, "is");
    if (kind == SYMBOL_MOTION) add_attributes(schema, element, "frame_rate");
    if (kind == SYMBOL_TIMELINE || is_nested) add_attributes(schema, element, TIMELINE_SETTINGS);
    element->takes_any |= kind == SYMBOL_RECORD;
    PropertyInfos properties = list_properties(schema->program, word, is_nested);
    for (uint32_t i = 0; i < properties.count; i++) {
        const PropertyInfo *property = &properties.items[i];
        if (!is_attribute_of(word, property->name) && !(kind == SYMBOL_SKILL && same_text(property->name, "cost")))
            add_attribute(schema, element, (SchemaAttribute){property->name, property->type, property->choices, 0});
    }
    if (kind <= SYMBOL_TALENT || (kind >= SYMBOL_CLIP && kind <= SYMBOL_ACTION) || kind == SYMBOL_TEST ||
        kind == SYMBOL_SCENARIO)
        add_attributes(schema, element, "states grants parts");
}

static void add_call(Schema *schema, const Symbol *callee) {
    if (!is_public(schema->program, callee) || xmlValidateNCName((const xmlChar *)callee->name, 0)) return;
    SchemaElement *element = add_statement(schema, "block", callee->name,
                                           is_control(callee) || callee->kind == SYMBOL_CLIP ? "block" : NULL);
    append_text(schema->arena, &element->doc, "%s%s%s%s", element->doc.count ? "\n" : "",
                describe_symbol(schema->arena, callee), doc_of(callee) ? "\n" : "",
                doc_of(callee) ? doc_of(callee) : "");
    element->takes_any |= is_library_log(callee);
    for (uint32_t i = 0; i < callee->node->items.count; i++) {
        const Field *field = &callee->signature->fields.items[i];
        add_attribute(schema, element,
                      (SchemaAttribute){field->name, describe_parameter(schema->arena, field), NULL,
                                        !field->node->value && !element->takes_any});
    }
}

static void gather(Schema *schema) {
    for (const Form *form = FORMS; form < FORMS + COUNT_OF(FORMS); form++)
        for (size_t i = 0; i < COUNT_OF(schema->groups); i++)
            if (strstr(form->group, schema->groups[i].name))
                add_attributes(schema, add_statement(schema, schema->groups[i].name, form->name, form->content),
                               form->attributes);
    for (const char *const *word = DECLARATION_WORDS; *word; word++)
        if (!same_text(*word, "node")) add_declaration(schema, same_text(*word, "talent") ? "talents" : "top", *word);
    for (const char *const *word = (const char *const[]){"state", "fn", "action", NULL}; *word; word++)
        add_declaration(schema, "block", *word);
    for (const char *const *word = STATEMENT_WORDS; *word; word++) add_statement(schema, "block", *word, NULL);
    for (const char *const *word = GROUP_WORDS; *word; word++)
        if (!same_text(*word, "relations")) add_statement(schema, "block", *word, "block");
    add_attributes(schema, add_statement(schema, "block", "timeline", "block"), TIMELINE_SETTINGS);
    if (schema->program->declared[SYMBOL_MOTION].count)
        add_attributes(schema, add_statement(schema, "block", "key", NULL), "position rotation scale");
    for (int kind = SYMBOL_CLIP; kind <= SYMBOL_FN; kind++)
        for (uint32_t i = 0; i < schema->program->declared[kind].count; i++)
            add_call(schema, schema->program->declared[kind].items[i]);
}

static void write_doc(Schema *schema, const char *doc) {
    char *text = copy_text(schema->arena, doc, strlen(doc));
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' && *at != '\n') *at = ' ';
    append_text(schema->arena, &schema->out, "<xs:annotation><xs:documentation>%s</xs:documentation></xs:annotation>",
                escape_xml(schema->arena, text, 0));
}

static void write_attribute(Schema *schema, const SchemaElement *element, const SchemaAttribute *attribute) {
    Bytes *out = &schema->out;
    append_text(schema->arena, out, "          <xs:attribute name=\"%s\"%s%s>", attribute->name,
                attribute->needed_by >= element->meanings ? " use=\"required\"" : "",
                attribute->doc || attribute->choices ? "" : "/");
    if (attribute->doc) write_doc(schema, attribute->doc);
    if (attribute->choices) append_text(schema->arena, out, "<xs:simpleType><xs:restriction base=\"xs:token\">");
    for (const char *const *choice = attribute->choices; choice && *choice; choice++)
        append_text(schema->arena, out, "<xs:enumeration value=\"%s\"/>", *choice);
    append_text(schema->arena, out, "%s%s\n", attribute->choices ? "</xs:restriction></xs:simpleType>" : "",
                attribute->doc || attribute->choices ? "</xs:attribute>" : "");
}

static void write_element(Schema *schema, const SchemaElement *element) {
    Bytes *out = &schema->out;
    append_text(schema->arena, out, "      <xs:element name=\"%s\">", element->name);
    if (element->doc.count) write_doc(schema, element->doc.items);
    append_text(schema->arena, out, "\n        <xs:complexType>\n");
    if (element->content)
        append_text(schema->arena, out, "          <xs:group ref=\"%s\" minOccurs=\"0\" maxOccurs=\"unbounded\"/>\n",
                    element->content);
    for (uint32_t i = 0; i < element->attributes.count; i++)
        write_attribute(schema, element, &element->attributes.items[i]);
    if (element->takes_any) append_text(schema->arena, out, "          <xs:anyAttribute processContents=\"skip\"/>\n");
    append_text(schema->arena, out, "        </xs:complexType>\n      </xs:element>\n");
}

Bytes write_schema(Program *program) {
    Schema schema = {program,
                     program->arena,
                     {{.name = "top"},
                      {.name = "block"},
                      {.name = "track"},
                      {.name = "talents"},
                      {.name = "relations"},
                      {.name = "members"}},
                     .out = {0}};
    gather(&schema);
    append_text(schema.arena, &schema.out,
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                "<!-- Written by `cantrip schema`. Do not edit it. -->\n"
                "<xs:schema xmlns:xs=\"http://www.w3.org/2001/XMLSchema\">\n"
                "  <xs:element name=\"cantrip\">\n"
                "    <xs:complexType>\n"
                "      <xs:group ref=\"top\" minOccurs=\"0\" maxOccurs=\"unbounded\"/>\n"
                "      <xs:attribute name=\"frame_rate\"/>\n"
                "    </xs:complexType>\n"
                "  </xs:element>\n");
    for (const SchemaGroup *group = schema.groups; group < schema.groups + COUNT_OF(schema.groups); group++) {
        append_text(schema.arena, &schema.out, "  <xs:group name=\"%s\">\n    <xs:choice>\n", group->name);
        for (uint32_t i = 0; i < group->elements.count; i++) write_element(&schema, group->elements.items[i]);
        append_text(schema.arena, &schema.out, "    </xs:choice>\n  </xs:group>\n");
    }
    append_text(schema.arena, &schema.out, "</xs:schema>\n");
    return schema.out;
}
