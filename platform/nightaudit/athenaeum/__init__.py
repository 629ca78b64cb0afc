"""Athenaeum: two files a day, from an SFTP server or a folder, into the raw tables."""
