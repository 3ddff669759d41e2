function Circle(radius) {
    this.radius = radius; // site: set
}
Circle.prototype.area = function circleArea() { return 3 * this.radius * this.radius; };

function Box(width, height) {
    this.width = width;
    this.height = height;
}
Box.prototype.area = function boxArea() { return this.width * this.height; };

// Only its prototype tells it from a circle.
function Ball(radius) {
    this.radius = radius;
}
Ball.prototype.area = function ballArea() { return 12 * this.radius * this.radius; };

function sum(shapes) {
    var total = 0;
    for (var i = 0; i < 400; i++) {
        var shape = shapes[i % 4]; // site: element
        total += shape.area(); // site: call
    }
    return total;
}

var circle = new Circle(1); // site: new
print(sum([circle, circle, new Box(2, 3), new Ball(1)]));
try {
    circle.volume();
} catch (error) {
    print(error.stack);
}
