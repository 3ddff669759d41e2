<html>
<body>
<h1>${genre.toLowerCase().capitalize()}</h1>
<table>
    <g:each in="${books}" var="book" status="index">
        <tr class="${index % 2 ? 'odd' : 'even'}">
            <td><g:link action="search" params="[author: book.author.name, minPages: 0]">${book.author.name}</g:link></td>
            <td>${book.title}<g:if test="${book.pages > 200}"> (long)</g:if></td>
            <td><g:formatNumber number="${book.price}" format="0.00"/></td>
        </tr>
    </g:each>
</table>
</body>
</html>
