Language: Język
Who: Kto
Why: Dlaczego
Not found: Nie znaleziono
That did not work: Nie udało się
There is no such page.: Nie ma takiej strony.
There is no source {name}.: Nie ma źródła {name}.
This is a bug in ekwscraper. The server's log has the details.: To błąd programu ekwscraper. Szczegóły są w dzienniku serwera.
That is more than {limit} MB. Send it in smaller parts.: To więcej niż {limit} MB. Prześlij dane w mniejszych częściach.

The server was restarted since. The list of runs shows what was done.: Serwer został w międzyczasie uruchomiony ponownie. Wynik widać na liście przebiegów.
Read {done} of {total}.: Odczytano {done} z {total}.
Auditing and publishing…: Trwa audyt i publikacja…
Working…: Trwa przetwarzanie…
Started {time}. The work goes on if you leave this page.: Rozpoczęto {time}. Możesz opuścić tę stronę, praca będzie trwać.

Stored page: Zapisana strona
From: Pochodzenie
First seen: Pierwszy zapis
Stored as: Postać
Page: Strona
Markup: Kod strony
Download: Pobierz
Only the text of the PDF is shown.: Widoczny jest tylko tekst pliku PDF.
Scripts, forms, links and the site's own styles are off.: Skrypty, formularze, odnośniki i style serwisu są wyłączone.
This page is not in the store. It may have expired.: Tej strony nie ma w archiwum. Mógł upłynąć okres jej przechowywania.
