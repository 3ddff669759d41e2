// CodeNarc, which is written in dynamic Groovy, checks a parsed source file against five of its rule sets.
import org.codenarc.rule.Rule
import org.codenarc.ruleset.XmlFileRuleSet
import org.codenarc.source.SourceCode
import org.codenarc.source.SourceString

SourceCode source = new SourceString(getClass().getResource('/groovy/xml/StreamingMarkupBuilder.groovy').text)
List<Rule> rules = ['basic', 'braces', 'design', 'naming', 'unnecessary'].collectMany { String name ->
    new XmlFileRuleSet("rulesets/${name}.xml").rules
}

Rounds.serve { rules.collectMany { Rule rule -> rule.applyTo(source)*.lineNumber } }
