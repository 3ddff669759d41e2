import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.safety.Safelist;

/** jsoup parses, queries and cleans a page. */
public class SelectHtml {
    public static void main(String[] args) throws Exception {
        StringBuilder page = new StringBuilder("<title>Orders</title><table>");
        for (int row = 0; row < 100; row++) {
            page.append(String.format(
                    "<tr class=r%d><td><a href='/orders/%d' onclick='go()'>Order &amp; %2$d</a><td><b>%d</b>",
                    row % 3, row, row * 37));
        }
        String html = page.toString();
        Rounds.serve(() -> {
            Document document = Jsoup.parse(html);
            return document.select("tr.r1:has(b) > td a[href^=/orders]").eachText()
                    + Jsoup.clean(html, Safelist.relaxed());
        });
    }
}
