@echo off
rem Runs Nodekeel on the Java of JAVA_HOME or PATH, with the jars in ..\plugins and on CLASSPATH.
setlocal

set "java=java.exe"
if defined JAVA_HOME set "java=%JAVA_HOME:"=%\bin\java.exe"
if defined JAVA_HOME if not exist "%java%" goto noJava
if not defined JAVA_HOME where /q java.exe || goto noJava

set "jars=%~dp0..\lib\*;%~dp0..\plugins\*"
if defined CLASSPATH set "jars=%jars%;%CLASSPATH%"

"%java%" --enable-native-access=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow %JAVA_OPTS% -cp "%jars%" io.nodekeel.cli.Nodekeel %*
exit /b %ERRORLEVEL%

:noJava
echo nodekeel: cannot find "%java%". Install Java 17 or later, and put it on PATH or set JAVA_HOME. 1>&2
exit /b 127
