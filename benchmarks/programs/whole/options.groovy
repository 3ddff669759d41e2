// CliBuilder, which is written in dynamic Groovy, defines and parses a command line.
import groovy.cli.internal.CliBuilderInternal as CliBuilder
import groovy.cli.internal.OptionAccessor

Rounds.serve {
    CliBuilder cli = new CliBuilder(usage: 'archive [options] FILE...')
    cli.v(longOpt: 'verbose', 'Say more')
    cli.l(longOpt: 'level', type: Integer, defaultValue: '6', 'Compression level')
    cli.o(longOpt: 'output', args: 1, argName: 'FILE', 'Where to write')
    cli.x(longOpt: 'exclude', args: '+', valueSeparator: ',', 'What to leave out')
    cli._(longOpt: 'ratio', type: BigDecimal, 'Least gain')
    OptionAccessor options = cli.parse(['-v', '-x', 'a,b', '--level', '9', '--ratio', '0.5', '-o', 'out', 'one', 'two'])
    [options.v, options.level, options.o, options.xs, options.ratio, options.arguments()].toString()
}
