// A builder's closures in a script, whose binding throws for each name. Fixed by a class.
class Outline extends BuilderSupport {
    int nodeCount
    protected void setParent(parent, child) {}
    protected createNode(name) { ++nodeCount }
    protected createNode(name, value) { ++nodeCount }
    protected createNode(name, Map attributes) { ++nodeCount }
    protected createNode(name, Map attributes, value) { ++nodeCount }
}

class Author {
    def write(outline) { outline.book { 40.times { chapter(it) } } }
}

def write(outline) { outline.book { 40.times { chapter(it) } } } // finding

def author = Boolean.getBoolean('fixed') ? new Author() : this
Rounds.serve { author.write(new Outline()) }
