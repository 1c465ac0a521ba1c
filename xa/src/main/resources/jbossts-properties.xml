<?xml version="1.0" encoding="UTF-8"?>
<!-- Narayana warns unless it finds this file. Its settings are in NarayanaSetup.java, each with its reason. -->
<properties/>
