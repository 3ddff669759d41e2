// Handlebars compiles one template to source and renders another.
var window = this;
load("classpath:META-INF/resources/webjars/handlebars/4.0.14/handlebars.js");

var source = "<h1>{{title}}</h1>{{#each orders}}<li class='{{#if paid}}paid{{else}}open{{/if}}'>" +
    "{{@index}}: {{customer.name}} {{#with customer}}{{city}}{{/with}} {{money total}}</li>{{/each}}";
Handlebars.registerHelper("money", function (cents) { return (cents / 100).toFixed(2); });
var render = Handlebars.compile(source);
var orders = [];
for (var number = 0; number < 50; number++) {
    orders.push({ paid: number % 3 > 0, total: number * 995, customer: { name: "A & " + number, city: "Oslo" } });
}

Java.type("Rounds").serve(function () {
    return Handlebars.precompile(source) + render({ title: "Orders", orders: orders });
});
