var kinds = [{ area: 1 }, { side: 2, area: 4 }, { radius: 1, area: 3 }, { width: 2, height: 3, area: 6 }];

function total() {
    var sum = 0;
    for (var i = 0; i < 4000; i++) {
        sum += kinds[i % kinds.length].area;
    }
    return sum;
}

Packages.Rounds.serve(total);
