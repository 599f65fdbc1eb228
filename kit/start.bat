@echo off
setlocal
rem -I and -S keep this machine's own Python packages out.
set "RUN=python"
where py >nul 2>nul && set "RUN=py -3"
if defined PYTHON set RUN="%PYTHON%"
%RUN% -I -S "%~dp0launch.py" %*
rem A crash ends with a negative code, which "if errorlevel 1" would miss.
set "CODE=%ERRORLEVEL%"
if not "%CODE%"=="0" if "%~1"=="" pause
exit /b %CODE%
