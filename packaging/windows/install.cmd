@echo off
rem Offer the tiapp in this folder under "Open with" for design files, for this user.
set classes=HKCU\Software\Classes
reg add "%classes%\tiapp.design" /ve /d "tiapp design" /f
rem The carets keep the folder's name between quotation marks, in case it has an ampersand.
reg add "%classes%\tiapp.design\shell\open\command" /ve /d ^"\"%~dp0tiapp.exe\" \"%%1\"^" /f
reg add "%classes%\.toml\OpenWithProgids" /v tiapp.design /t REG_NONE /f
