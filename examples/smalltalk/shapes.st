"Sums and searches a list of shapes."
True >> ifTrue: block [ ^ block value ]
False >> ifTrue: block [ ^ self ]

Object subclass: Shape
Shape subclass: Square
Shape subclass: Circle
Shape subclass: Line
Square subclass: Cube
Shape >> size [ ^ self number ]
Shape >> area [ ^ self size * self size * self factor ]
Shape >> factor [ ^ 1 ]
Circle >> factor [ ^ 3 ]
Line >> area [ ^ 0 ]
Cube >> factor [ ^ 6 ]

Object subclass: Main
Main >> shapes [ ^ (Square with: 2), (Circle with: 3), (Line with: 4), (Cube with: 5) ]
Main >> areaOf: shape [ ^ shape area ]
Main >> in: shapes firstOver: limit [ shapes do: [ :shape | limit < shape area ifTrue: [ ^ shape ] ]. ^ False ]
Main >> total [ sum := 0. shapes := self shapes. 500 timesRepeat: [ shapes do: [ :shape | sum := sum + (self areaOf: shape) ] ]. ^ sum ]
Main >> search [ shapes := self shapes. 500 timesRepeat: [ found := self in: shapes firstOver: 20 ]. ^ found ]
