<?xml version="1.0" encoding="UTF-8"?>
<orders>
  <order><customer id="shop"/><total>19.90</total></order>
  <order><customer id="lake"/><total>250.00</total></order>
  <order><customer id="bank"/><total>7.35</total></order>
</orders>
