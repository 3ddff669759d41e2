// marked turns a page of Markdown into HTML.
load("classpath:META-INF/resources/webjars/marked/0.8.2/lib/marked.js");

var page = "";
for (var number = 1; number <= 5; number++) {
    page += "## Section " + number + "\n\nAn **order** has *items* and a `total`; see [the guide](guide.html).\n\n" +
        "- First\n- Second\n  1. Nested\n\n| Item | Price |\n| --- | ---: |\n| Pen | 2 |\n\n> Quoted\n\n";
}

Java.type("Rounds").serve(function () { return marked(page); });
