function Circle(radius) {
  this.radius = radius; // site: set
}
Circle.prototype.area = function (scale) { return scale * 3 * this.radius * this.radius; };

function Box(width, height) {
  this.width = width;
  this.height = height;
}
Box.prototype.area = function (scale) { return scale * this.width * this.height; };

function sum(shapes) {
  var total = 0;
  for (var index in shapes) {
    total += shapes[index].area(1); // site: call
  }
  return total;
}

var shapes = [new Circle(1), new Box(2, 3), new Circle(4)];
var total = 0;
for (var round = 0; round < 100; round++) {
  total += sum(shapes);
}
var wide = { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 'total ' };
print(wide.g + total); // site: wide
